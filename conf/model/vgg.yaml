# @package _global_
model:
  _target_: classics.models.vgg.VGG
  configuration: D  # A, A-LRN, B, B-5x5, C, D (VGG-16) or E (VGG-19)
  init: glorot      # or gaussian, under which the deeper nets stall
  dropout: 0.5
  width: 1.0        # multiplies every layer's channels

catalogue:
  recipe: lineage_cifar
  recipe_for_photos: vgg_imagenet
  listed:
    imagenet:
      - {configuration: A}
      - {configuration: A-LRN}
      - {configuration: B}
      - {configuration: C}
      - {configuration: D}
      - {configuration: E}
    cifar10: [{}]
