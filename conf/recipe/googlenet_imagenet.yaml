# @package _global_
# Szegedy et al., "Going Deeper with Convolutions", sections 6 and 7.
#   classics train recipe=googlenet_imagenet     Table 3: 7.89% top-5 error with 144 crops
defaults:
  - /model: googlenet
  - /task: classifier
  - /budgets: imagenet
  - _self_
  - /data: imagenet

epochs: 250
batch_size: 32
image_size: 224

optimizer: {_target_: torch.optim.SGD, lr: 0.01, momentum: 0.9, weight_decay: 2.0e-4}
task: {decay: kernels, average: 0.9999}  # the loss adds 0.3 times each auxiliary head's
schedule:
  _target_: classics.tasks.schedules.Staircase
  factor: 0.96
  every: 0.032  # 8 epochs
  ramp: 0.0

augment: {crop: area, area: 0.08, mixed_filters: true, mirror: true, jitter: 0.5, lighting: 0.1, pixels: mean}
eval: {crops: 144, scales: [256, 288, 320, 352]}

departures:
  caffe: >-
    The paper gives no batch size, first rate, weight decay, length or initialisation. These are from the Caffe
    replication that its first author helped with, less that one's doubled rate for biases.
  synchronous: SGD is synchronous. The paper's was asynchronous, on CPUs.
  polyak:
    when: [task.average=0.9999]
    text: The paper's Polyak average has no stated rate. Here it is a moving average with a decay of 0.9999.
  colour:
    when: [augment.jitter=0.5, augment.lighting=0.1]
    text: >-
      The photometric distortions scale brightness, contrast and saturation by 0.5 to 1.5, without clipping, and add
      AlexNet's colour noise. The mean colour and the colour noise's components come from 512 of the training images.
