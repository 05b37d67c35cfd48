# @package _global_
model:
  _target_: classics.models.bit.BiT
  blocks: [3, 4, 6, 3]  # by stage
  width: 1.0

catalogue:
  recipe: vit_cifar
  listed:
    imagenet: [{}]
