"""Many runs: plan them, estimate their cost, and give each a process of its own."""
