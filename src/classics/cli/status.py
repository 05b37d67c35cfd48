"""`classics status`"""

from argparse import Namespace
from collections import Counter

from classics.console.terminal import OUT, counted, printable
from classics.errors import UserError
from classics.report.wording import summary
from classics.sweep import status

STYLES = {"running": "cyan", "stopped": "yellow", "failed": "red", "diverged": "red", "damaged": "red"}


def main(arguments: Namespace) -> int:
    folder = arguments.folder
    states = status.of_folder(folder)
    if not states:
        raise UserError(f"{folder} holds no runs.")
    names = [printable(str(state.folder.relative_to(folder) if state.folder != folder else folder)) for state in states]
    name_width, state_width = max(map(len, names)), max(len(state.words) for state in states)
    for name, state in zip(names, states, strict=True):
        line = f"{state.words:<{state_width}}  {name:<{name_width}}  {printable(_detail(state))}".rstrip()
        if state.kind in STYLES:
            OUT.out(line, style=STYLES[state.kind], highlight=False)
        else:
            print(line)
    tally = Counter(state.kind for state in states)
    print(f"\n{counted(len(states), 'run')}: {', '.join(f'{count:,} {kind}' for kind, count in tally.most_common())}.")
    if (tally["stopped"] or tally["queued"]) and not tally["running"]:
        print("None is running. Unless a cluster still holds them, repeat the command to go on.")
    return 0


def _detail(state: status.State) -> str:
    return summary(state.metrics, with_top5=False) if state.kind == "done" else state.message
