# Frey Face: 1,965 grey video frames, of which 300 are tested on.
_target_: classics.data.frey.Frey
root: null        # the data folder; null is CLASSICS_DATA, or else your cache folder
mirrors: null     # URLs of folders to download from; null is the built-in list
train_size: null  # training images: a count or a share (0.1), class-balanced and drawn from the seed; null is all
val_size: null    # training images held out for validation: a count or a share. Adds val/loss and the like
test_size: null   # test on the first N images; null is all
