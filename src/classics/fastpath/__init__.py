"""Optional speed-ups for CPUs. Each computes what plain torch does, up to rounding."""
