# @package _global_
model:
  _target_: classics.models.alexnet.FourLayerNet
  activation: relu  # or tanh

catalogue:
  recipe: lineage_cifar
