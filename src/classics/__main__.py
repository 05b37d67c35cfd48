import sys

if not sys.flags.safe_path:
    del sys.path[0]  # `python -m` puts the current folder first, and a file in it would stand in for a library

from classics.cli.main import main

main()
