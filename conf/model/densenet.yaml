# @package _global_
model:
  _target_: classics.models.densenet.DenseNet
  depth: 121          # 121, 161, 169, 201 or 264; or three equal blocks, as in 40, 100, 190 or 250
  growth: 32          # k
  bottleneck: true    # B
  compression: 0.5    # C; 1.0 is none
  dropout: 0.0
  save_memory: false  # true recomputes each concatenation in the backward pass

catalogue:
  recipe: densenet_cifar
  recipe_for_photos: densenet_imagenet
  listed:
    imagenet: [{depth: 121, growth: 32}, {depth: 169, growth: 32}, {depth: 201, growth: 32}, {depth: 264, growth: 32}]
    cifar10:
      - {depth: 40, growth: 12, bottleneck: false, compression: 1.0}
      - {depth: 100, growth: 12, bottleneck: false, compression: 1.0}
      - {depth: 100, growth: 24, bottleneck: false, compression: 1.0}
      - {depth: 100, growth: 12}
      - {depth: 250, growth: 24}
      - {depth: 190, growth: 40}
