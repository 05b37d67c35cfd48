# @package _global_
data:
  _target_: classics.data.folder.Folder
  root: null        # a folder for each class, with or without train and val above those
  holdout: null     # the share of each class to test on if there is no val; null is 0.2
  prepared: null    # true trains on a smaller, recompressed copy in the cache folder
  train_size: null
  val_size: null
  test_size: null

departures:
  data: Adapted to a folder of the user's own images.
