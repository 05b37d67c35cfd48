_target_: classics.data.frey.Frey
root: null
mirrors: null
train_size: null
val_size: null
test_size: null
