_target_: classics.data.cifar10.CIFAR10
root: null        # null is CLASSICS_DATA, or else your cache folder
mirrors: null     # URLs of folders to download from; null is the built-in list
train_size: null  # a count or a share (0.1): class-balanced, drawn from the seed, nested across sizes
val_size: null    # a count or a share, held out of the training set: adds val/loss and the like
test_size: null   # the first N
