"""What the papers measure inside their networks."""
