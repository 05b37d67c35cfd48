# @package _global_
data:
  _target_: classics.data.digits.Digits
  root: null
  mirrors: null
  train_size: null
  val_size: null
  test_size: null

augment: {pad: 1, mirror: false}
departures:
  data: "Adapted to smaller data: scikit-learn's 8×8 digits (1,297 to train, 500 to test)."
  shifts:
    when: [augment.pad=1, augment.mirror=false]
    text: The digits are shifted by up to 1 pixel, and not mirrored.
