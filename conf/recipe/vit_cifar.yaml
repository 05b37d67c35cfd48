# @package _global_
# A small ViT from scratch on CIFAR-10. The paper has no such result: all its CIFAR figures are of pre-trained nets.
#   classics train recipe=vit_cifar
defaults:
  - /model: vit
  - /task: classifier
  - /budgets: vit_cifar
  - _self_
  - /data: cifar10

vit: {size: mini, patch: 4}
steps: 40000
batch_size: 128

optimizer: {_target_: torch.optim.AdamW, lr: 2.0e-3, weight_decay: 0.1}
task: {decay: kernels, clip: 1.0}
schedule: {_target_: classics.tasks.schedules.WarmUp, warm_up: 2000, decay: cosine}

augment: {pad: 4, mirror: true, pixels: standard}

departures:
  recipe: >-
    Adapted to small images and trained from scratch, so no number here can be held against the paper's, whose
    CIFAR-10 results are all of large pre-trained nets at 384 pixels. Every net has the same AdamW recipe.
