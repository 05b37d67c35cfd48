# @package _global_
# One recipe for the 32-pixel forms of all the convolutional nets. It is no paper's.
#   classics train recipe=lineage_cifar model=vgg model.width=0.25
defaults:
  - /model: alexnet
  - /task: classifier
  - /budgets: small_images
  - _self_
  - /data: cifar10

steps: 64000
batch_size: 128

optimizer:
  _target_: torch.optim.SGD
  lr: ${oc.select:rates.${hydra.runtime.choices.model},0.01}
  momentum: 0.9
  weight_decay: 5.0e-4
rates: {lenet: 0.03, resnet: 0.1, cifar_resnet: 0.1, densenet: 0.1}  # nets without batch norm need 0.01
schedule:
  _target_: classics.tasks.schedules.StepDecay
  drops: [0.5, 0.75]
  ramp: 0.01

augment: {pad: 4, mirror: true, pixels: standard}

departures:
  recipe: >-
    None of these papers but ResNet's and DenseNet's trains such a net on CIFAR-10. All nets here share ResNet's
    schedule and augmentation, with a warm-up, a weight decay of 5e-4, pixels of unit variance, and a rate of their own.
