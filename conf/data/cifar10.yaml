_target_: classics.data.cifar10.CIFAR10
root: null        # null is CLASSICS_DATA, or else your cache folder
mirrors: null     # URLs of folders to download from; null is the built-in list
train_size: null  # a count or a share (0.1): class-balanced, drawn from the seed, nested across sizes
test_size: null   # the first N
