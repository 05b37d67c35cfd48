# @package _global_
# Dosovitskiy et al., "An Image is Worth 16x16 Words", Table 3: pre-training on ImageNet alone.
#   classics train recipe=vit_imagenet model.size=B model.patch=16
# Table 5's 77.91% accuracy comes only after recipe=vit_finetune at 384 pixels.
defaults:
  - /model: vit
  - /task: classifier
  - /budgets: vit
  - _self_
  - /data: imagenet

vit: {head: tanh, dropout: 0.1}
epochs: 300
batch_size: 4096
image_size: 224
machine: {micro_batch: 64}

optimizer: {_target_: torch.optim.AdamW, lr: 3.0e-3, weight_decay: 0.3}
task: {decay: kernels, clip: 1.0}
schedule: {_target_: classics.tasks.schedules.WarmUp, warm_up: 10000, decay: cosine}

augment: {crop: area, area: 0.05, mirror: true, pixels: signed}
eval: {crops: 1, scales: [256]}

departures:
  code:
    when: [augment.area=0.05, task.decay=kernels]
    text: >-
      The paper gives no augmentation, and does not say how or where the weights decay. As in the authors' code, crops
      take 5% to 100% of the area, and decay is decoupled and spares biases, norms and embeddings.
  smoothing:
    when: [task.smoothing=null]
    text: The paper tuned label smoothing and prints no value. There is none here.
  gelu: GELU is exact. The authors' code approximates it.
