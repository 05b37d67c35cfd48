"""`classics clean`"""

from argparse import Namespace

from classics.console.terminal import counted, printable
from classics.sweep import cleaning


def main(arguments: Namespace) -> int:
    asked = arguments.folder, arguments.unfinished, arguments.superseded
    listed = cleaning.deletions(*asked)
    if not listed:
        print(f"There is nothing to delete in {arguments.folder}. `classics clean --help` says what else can go.")
        return 0
    sizes = [each.size for each in listed]
    for each, size in zip(listed, sizes, strict=True):
        path = each.files[0] if len(each.files) == 1 else each.folder
        print(f"{_in_units(size):>9}  {printable(str(path))}  ({each.reason})")
    print(f"\n{counted(sum(len(each.files) for each in listed), 'file')}, {_in_units(sum(sizes))} in all.")
    if arguments.dry_run or not (arguments.yes or _agrees()):
        print("Nothing was deleted.")
        return 0
    still = set(cleaning.deletions(*asked))  # a run may have begun again while the question waited
    for each in (each for each in listed if each in still):
        each.carry_out()
    print(f"Freed {_in_units(sum(size for each, size in zip(listed, sizes, strict=True) if each in still))}.")
    return 0


def _agrees() -> bool:
    try:
        return input("Delete them? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print("\nThere is nobody to ask. Add --yes to delete them.")
        return False


def _in_units(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB" if size >= 1e5 else f"{size / 1e3:.1f} kB"
