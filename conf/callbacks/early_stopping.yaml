# Stops when validation no longer improves, and tests the weights of that step. Needs data.val_size.
early_stopping:
  _target_: lightning.pytorch.callbacks.EarlyStopping
  monitor: val/loss  # the metric to watch
  mode: min          # min if lower is better, max if higher is
  patience: 3        # validations without improvement; eval.every sets the steps between two
