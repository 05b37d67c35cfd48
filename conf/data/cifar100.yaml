# CIFAR-100: 50,000 and 10,000 colour images of 32 pixels, in 100 classes.
_target_: classics.data.cifar100.CIFAR100
root: null        # the data folder; null is CLASSICS_DATA, or else your cache folder
mirrors: null     # URLs of folders to download from; null is the built-in list
train_size: null  # training images: a count or a share (0.1), class-balanced and drawn from the seed; null is all
val_size: null    # training images held out for validation: a count or a share. Adds val/loss and the like
test_size: null   # test on the first N images; null is all
