"""LightningModules, one per training objective, and learning-rate schedules."""
