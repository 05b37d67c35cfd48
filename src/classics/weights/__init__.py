"""Every source of trained weights, and loading them into a net."""
