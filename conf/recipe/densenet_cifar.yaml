# @package _global_
# Huang, Liu, van der Maaten and Weinberger, "Densely Connected Convolutional Networks", section 4.2: "C10+".
#   classics train recipe=densenet_cifar     Table 2, DenseNet-BC with L = 100 and k = 12: 4.51% test error
defaults:
  - /model: densenet
  - /task: classifier
  - /budgets: small_images
  - _self_
  - /data: cifar10

model: {depth: 100, growth: 12}
epochs: 300
batch_size: 64

optimizer: {_target_: torch.optim.SGD, lr: 0.1, momentum: 0.9, nesterov: true, weight_decay: 1.0e-4}
schedule:
  _target_: classics.tasks.schedules.StepDecay
  drops: [0.5, 0.75]
  ramp: 0.0

augment: {pad: 4, mirror: true, pixels: standard}  # padded after normalising, so the border has the mean colour

departures:
  code:
    when: [task.decay=null]
    text: >-
      Where the paper is silent this follows the authors' code: every parameter decays, and He initialisation uses the
      fan-out.
