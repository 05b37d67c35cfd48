_target_: classics.models.alexnet.FourLayerNet
activation: relu  # or tanh
