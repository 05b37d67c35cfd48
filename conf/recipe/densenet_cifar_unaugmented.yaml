# @package _global_
# DenseNet's "C10": no augmentation, and dropout behind every convolution but the first.
#   classics train recipe=densenet_cifar_unaugmented     Table 2, DenseNet-BC with L = 100 and k = 12: 5.92% test error
defaults:
  - densenet_cifar
  - _self_

model: {dropout: 0.2}
augment: {pad: 0, mirror: false}
