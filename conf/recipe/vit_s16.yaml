# @package _global_
# Beyer, Zhai and Kolesnikov, "Better plain ViT baselines for ImageNet-1k" (arXiv 2205.01580).
#   classics train recipe=vit_s16     76.5% accuracy after 90 epochs; 78.5% with epochs=150, 80.0% with epochs=300
defaults:
  - /model: vit
  - /task: classifier
  - /budgets: vit
  - _self_
  - /data: imagenet

model: {size: S, pool: average, positions: sincos, head: tanh}
epochs: 90
batch_size: 1024
image_size: 224
machine: {micro_batch: 128}

optimizer: {_target_: torch.optim.AdamW, lr: 1.0e-3, weight_decay: 0.1}  # their 1e-4, which the rate does not scale
task: {decay: kernels, clip: 1.0, mixup: 0.2}
schedule: {_target_: classics.tasks.schedules.WarmUp, warm_up: 10000, decay: cosine}

augment: {crop: area, area: 0.05, mirror: true, randaugment: [2, 10], pixels: signed}
eval: {crops: 1, scales: [256]}

departures:
  split: This trains on all the training images. Beyer et al. hold out 1%.
  mixup:
    when: [task.mixup=0.2]
    text: Mixup pairs images within a micro-batch, and draws one share for each.
