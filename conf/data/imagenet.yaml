# ILSVRC-2012, which you must get yourself.
_target_: classics.data.imagenet.ImageNet
root: null        # its folder; null looks for one named imagenet in CLASSICS_DATA, or else in your cache folder
prepared: null    # true trains on a smaller, recompressed copy in the cache folder
train_size: null  # training images: a count or a share (0.1), class-balanced and drawn from the seed; null is all
val_size: null    # training images held out for validation: a count or a share. Adds val/loss and the like
test_size: null   # test on the first N images; null is all
