# @package _global_
model:
  _target_: classics.models.lenet.LeNet

catalogue:
  recipe: lineage_cifar
  listed:
    cifar10: [{}]
    mnist: [{}]
