# @package _global_
model:
  _target_: classics.models.resnet.ResNet
  depth: 50         # 18, 34, 50, 101 or 152
  shortcut: B       # none (a plain net), A, B or C
  stride_in: 1x1    # the bottleneck's layer that has the stride; 3x3 is "v1.5"
  width: 1.0        # multiplies every layer's channels

catalogue:
  recipe: lineage_cifar
  recipe_for_photos: resnet_imagenet
  listed:
    imagenet:
      - {depth: 18, shortcut: none}
      - {depth: 18, shortcut: A}
      - {depth: 18, shortcut: B}
      - {depth: 34, shortcut: none}
      - {depth: 34, shortcut: A}
      - {depth: 34, shortcut: B}
      - {depth: 34, shortcut: C}
      - {depth: 50}
      - {depth: 101}
      - {depth: 152}
    cifar10: [{depth: 18}]
