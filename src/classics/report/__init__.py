"""From run records to verdicts, tables and figures. Nothing here imports torch."""
