"""Runs the command in its arguments beside a program that keeps one core busy."""

import subprocess
import sys

with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
    try:
        sys.exit(subprocess.call(sys.argv[1:]))
    finally:
        busy.kill()
