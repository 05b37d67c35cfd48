# @package _global_
# Your own LightningDataModule: data=custom data._target_=mine.Data, with arguments as +data.folder=photos.
data:
  _target_: ???

departures:
  data: Adapted to data of the user's own.
