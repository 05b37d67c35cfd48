# @package _global_
model:
  _target_: classics.models.googlenet.GoogLeNet
  auxiliary: true   # the two extra heads, used only in training
  reductions: true  # the 1×1 layers before the 3×3 and 5×5 ones
  inceptions: null  # keeps only the first so many of the nine modules
  dropout: 0.4
  width: 1.0        # multiplies every layer's channels

catalogue:
  recipe: lineage_cifar
  recipe_for_photos: googlenet_imagenet
  listed:
    imagenet: [{auxiliary: false}, {auxiliary: true}]
    cifar10: [{}]
