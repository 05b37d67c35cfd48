# @package _global_
data:
  _target_: classics.data.mnist.MNIST
  root: null
  mirrors: null
  train_size: null
  val_size: null
  test_size: null

augment: {pad: 2, mirror: false}
departures:
  data:
    when: [augment.pad=2, augment.mirror=false]
    text: Adapted to MNIST, with shifts of up to 2 pixels and no mirroring.
