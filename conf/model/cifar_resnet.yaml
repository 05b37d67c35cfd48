# @package _global_
model:
  _target_: classics.models.resnet.CifarResNet
  depth: 20         # 6n + 2, up to 1202
  shortcut: A       # none (a plain net), A, B or C
  batch_norm: true

catalogue:
  recipe: resnet_cifar
  listed:
    cifar10: [{depth: 20}, {depth: 56}, {depth: 110}]
