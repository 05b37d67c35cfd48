_target_: classics.data.mixture.Mixture
root: null
mirrors: null
train_size: null
val_size: null
test_size: null
