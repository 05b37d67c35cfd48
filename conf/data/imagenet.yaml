_target_: classics.data.imagenet.ImageNet
root: null        # null looks for a folder named imagenet in CLASSICS_DATA, or else in your cache folder
prepared: null    # true trains on a smaller, recompressed copy in the cache folder
train_size: null
val_size: null
test_size: null
