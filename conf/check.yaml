# Read a whole data set, and name what is wrong with it.
defaults:
  - data: folder
  - _self_
