"""What a command or a function shows while it works, in a terminal, a log file or a notebook."""
