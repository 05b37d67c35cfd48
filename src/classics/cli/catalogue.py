"""`classics list`"""

import textwrap
from argparse import Namespace

from classics import experiment as experiments
from classics.schema import BUDGETS


def main(arguments: Namespace) -> int:
    if arguments.what not in ("experiments", "models"):
        from classics.cli.description import describe

        describe(arguments.what, arguments.config_dir)
        return 0
    return _models(arguments) if arguments.what == "models" else _experiments(arguments)


def _models(arguments: Namespace) -> int:
    from classics.cli import model_table

    print(f"{'Pixels':>6} {'Depth':>5} {'Parameters':>12} {'Multiply-adds':>16}  Overrides")
    for overrides, side, depth, parameters, multiply_adds in model_table.table(arguments.config_dir):
        print(f"{side:>6} {depth:>5} {parameters:>12,} {multiply_adds:>16,}  {overrides}", flush=True)
    print("\nFor 1,000 classes at 224 pixels and 10 at 32. Multiply-adds are those of one test image.")
    return 0


def _experiments(arguments: Namespace) -> int:
    for name, path in experiments.available(arguments.config_dir).items():
        experiment = experiments.load(path, arguments.config_dir)
        costs = []
        for budget in BUDGETS:
            if (scale := experiment.budgets.get(budget)) and scale.cost:
                runs = len(experiment.runs(budget))
                costs.append(f"{budget}: {runs} run{'s' * (runs > 1)}, {scale.cost}")
        print(name)
        for line in (experiment.title, experiment.source, " | ".join(costs)):
            print(textwrap.fill(line, 100, initial_indent="    ", subsequent_indent="    "))
        print()
    print("Costs are estimates for two CPU cores with native bf16. `classics list NAME` describes one.")
    print("Run one with `classics reproduce NAME`.")
    return 0
