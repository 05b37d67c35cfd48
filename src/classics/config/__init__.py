"""From Hydra overrides to a checked config, and from its `_target_`s to objects."""
