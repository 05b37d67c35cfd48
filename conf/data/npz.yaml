# @package _global_
# Your own arrays: data=npz data.root=FILE.npz.
data:
  _target_: classics.data.npz.Npz
  root: null        # an .npz file with x_train, y_train, x_test and y_test, or with images and labels
  train_size: null  # training images: a count or a share (0.1), class-balanced and drawn from the seed; null is all
  val_size: null    # training images held out for validation: a count or a share. Adds val/loss and the like
  test_size: null   # test on the first N images; null is all

departures:
  data: Adapted to arrays of the user's own.
