# @package _global_
# scikit-learn's 1,797 handwritten digits of 8 pixels. Nothing is downloaded.
data:
  _target_: classics.data.digits.Digits
  root: null        # not used: the digits come with scikit-learn
  mirrors: null     # not used either
  train_size: null  # training images: a count or a share (0.1), class-balanced and drawn from the seed; null is all
  val_size: null    # training images held out for validation: a count or a share. Adds val/loss and the like
  test_size: null   # test on the first N images; null is all

augment: {pad: 1, mirror: false}
departures:
  data: "Adapted to smaller data: scikit-learn's 8×8 digits (1,297 to train, 500 to test)."
  shifts:
    when: [augment.pad=1, augment.mirror=false]
    text: The digits are shifted by up to 1 pixel, and not mirrored.
