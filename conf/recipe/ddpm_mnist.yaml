# @package _global_
# The paper's method with a small net, on data that the paper does not use.
#   classics train recipe=ddpm_mnist budget=short     digits in a quarter of an hour on two cores
defaults:
  - ddpm_cifar
  - _self_
  - override /data: mnist

model: {width: 64, multipliers: [1, 2, 2], attention: []}
steps: 50000
schedule: {warm_up: 1000}
augment: {mirror: false}

departures:
  data: Adapted to MNIST, with a three-level U-Net that attends only in its middle, and no mirroring.
  last_step: ""
