# @package _global_
# MNIST: 60,000 and 10,000 handwritten digits of 28 pixels.
data:
  _target_: classics.data.mnist.MNIST
  root: null        # the data folder; null is CLASSICS_DATA, or else your cache folder
  mirrors: null     # URLs of folders to download from; null is the built-in list
  train_size: null  # training images: a count or a share (0.1), class-balanced and drawn from the seed; null is all
  val_size: null    # training images held out for validation: a count or a share. Adds val/loss and the like
  test_size: null   # test on the first N images; null is all

augment: {pad: 2, mirror: false}
departures:
  data:
    when: [augment.pad=2, augment.mirror=false]
    text: Adapted to MNIST, with shifts of up to 2 pixels and no mirroring.
