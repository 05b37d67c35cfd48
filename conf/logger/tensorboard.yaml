# Needs the extra: pip install '.[tensorboard]'
_target_: lightning.pytorch.loggers.TensorBoardLogger
name: tensorboard  # a folder in the run's own
default_hp_metric: false
