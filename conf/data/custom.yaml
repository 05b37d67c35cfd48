# @package _global_
# Your own Datasets or LightningDataModule: data=custom data._target_=mine.make, with arguments as +data.folder=photos.
data:
  _target_: ???     # gives (train, test) or (train, val, test) torch Datasets, or a LightningDataModule
  train_size: null  # training images: a count or a share (0.1), class-balanced and drawn from the seed; null is all
  val_size: null    # training images held out for validation: a count or a share. Adds val/loss and the like
  test_size: null   # test on the first N images; null is all

departures:
  data: Adapted to data of the user's own.
