# @package _global_
# Your own photos: data=folder data.root=photos.
data:
  _target_: classics.data.folder.Folder
  root: null        # a folder for each class, with or without train and val above those
  holdout: null     # the share of each class to test on if there is no val folder; null is 0.2
  prepared: null    # true trains on a smaller, recompressed copy in the cache folder
  train_size: null  # training images: a count or a share (0.1), class-balanced and drawn from the seed; null is all
  val_size: null    # training images held out for validation: a count or a share. Adds val/loss and the like
  test_size: null   # test on the first N images; null is all

departures:
  data: Adapted to a folder of the user's own images.
