# Needs data.val_size. The weights that are tested are those of the step at which training stops.
early_stopping:
  _target_: lightning.pytorch.callbacks.EarlyStopping
  monitor: val/loss
  mode: min
  patience: 3  # validations without improvement; eval.every sets the steps between two
