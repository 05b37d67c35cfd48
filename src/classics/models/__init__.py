"""The networks, one file per paper, in plain torch."""
