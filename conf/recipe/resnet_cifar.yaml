# @package _global_
# He, Zhang, Ren and Sun, "Deep Residual Learning for Image Recognition", section 4.2.
#   classics train recipe=resnet_cifar model.depth=20     Table 6: 8.75% test error
defaults:
  - /model: cifar_resnet
  - /task: classifier
  - /budgets: resnet_cifar
  - _self_
  - /data: cifar10

steps: 64000
batch_size: 128
task: {decay: kernels}

optimizer:
  _target_: torch.optim.SGD
  lr: 0.1
  momentum: 0.9
  weight_decay: 1.0e-4

schedule:
  _target_: classics.tasks.schedules.StepDecay
  drops: [0.5, 0.75]  # a tenth of the rate from step 32,000, a hundredth from 48,000
  hold_steps: ${if:${at_least:${oc.select:model.depth,0},110},400,0}  # at a rate of 0.01
  ramp: 0.0

augment: {pad: 4, mirror: true}  # after the per-pixel mean is subtracted; the test view is unaltered

departures:
  warm_up:
    when: [schedule.hold_steps=400, optimizer.lr=0.1]
    text: >-
      From 110 layers on, the rate is 0.01 for exactly 400 steps. The paper waits until training error is under 80%,
      which took it about that long.
  batch_norm:
    when: [model.batch_norm=true]
    text: >-
      Batch norm sees one device's share of the batch and is tested with its moving averages. The paper split its 128
      images over two GPUs.
  decay:
    when: [task.decay=kernels]
    text: >-
      The paper does not say which parameters decay. Goyal et al. (arXiv 1706.02677, section 5.1) say that it spared
      batch norm's, so here those do not decay. Nor do biases.
  initialisation:
    when: [model._target_=classics.models.resnet.CifarResNet]
    text: >-
      The paper cites He initialisation without a mode. Convolutions use the fan-out; the linear layer is uniform within
      ±1/8, with a zero bias.
  pixels:
    when: [augment.pixels=null]
    text: >-
      The paper gives no pixel scale or padding value. Pixels are divided by 255, and padded with zeros once the mean is
      off.
