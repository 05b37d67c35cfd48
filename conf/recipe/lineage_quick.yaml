# @package _global_
# For small nets on small images that should converge in little time. It is no paper's.
#   classics train recipe=lineage_quick model=vgg model.width=0.25 budget=short
defaults:
  - /model: alexnet
  - /task: classifier
  - /budgets: lineage_quick
  - _self_
  - /data: cifar10

epochs: 100
batch_size: 128

task: {decay: kernels}
optimizer: {_target_: torch.optim.AdamW, lr: 0.001, weight_decay: 0.05}
schedule: {_target_: classics.tasks.schedules.WarmUp, warm_up: 200, decay: cosine}

augment: {pad: 4, mirror: true, pixels: standard}

departures:
  optimizer:
    when: [optimizer._target_=torch.optim.AdamW, schedule.decay=cosine]
    text: >-
      The nets are trained by AdamW with a cosine schedule, not by the papers' SGD, under which a net without batch norm
      needs many more epochs to converge.
  learning_rate:
    when: [optimizer.lr=0.001]
    text: The learning rate is Adam's default of 0.001, and was not tuned for any net.
