# @package _global_
model:
  _target_: classics.models.textbook.TextbookNet
  depth: 20
  activation: sigmoid  # or relu
  batch_norm: false
  shortcuts: false     # true adds each layer's input to its output

catalogue:
  recipe: lineage_cifar
