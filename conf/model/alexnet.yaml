# @package _global_
model:
  _target_: classics.models.alexnet.AlexNet
  lrn: true
  overlap: true     # 3×3 pools at a stride of 2; false is 2×2
  dropout: 0.5
  groups: 2         # the paper's two GPUs
  one_tower: null   # true is section 3.2's net for one GPU, with half the kernels
  activation: relu  # or tanh
  bias: 1.0         # at the start, in layers 2, 4, 5, 6 and 7
  width: 1.0        # multiplies every layer's channels

catalogue:
  recipe: lineage_cifar
  recipe_for_photos: alexnet_imagenet
  listed:
    imagenet: [{}]
    cifar10: [{}]
