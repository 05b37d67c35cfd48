"""From overrides to records: plan a sweep, then give each run a process of its own."""
