# @package _global_
# Krizhevsky, Sutskever and Hinton, "ImageNet Classification with Deep Convolutional Neural Networks", sections 4 and 5.
#   classics train recipe=alexnet_imagenet     Table 2: 40.7% top-1 and 18.2% top-5 error
defaults:
  - /model: alexnet
  - /task: classifier
  - /budgets: imagenet
  - _self_
  - /data: imagenet

epochs: 90
batch_size: 128
image_size: 224

optimizer: {_target_: torch.optim.SGD, lr: 0.01, momentum: 0.9, weight_decay: 5.0e-4}
task: {decay: kernels}
schedule:
  _target_: classics.tasks.schedules.StepDecay
  drops: [0.3, 0.6, 0.85]
  ramp: 0.0

augment: {crop: square, scale: [256, 256], mirror: true, lighting: 0.1, pixels: mean}
eval: {crops: 10, scales: [256], square: true}

departures:
  schedule:
    when: ["schedule.drops=[0.3,0.6,0.85]", epochs=90]
    text: The paper drops the rate by hand three times, at epochs that it does not give. Here they are 27, 54 and 76.5.
  mean:
    when: [augment.pixels=mean]
    text: >-
      The mean colour is subtracted, where the paper subtracts the mean image. The mean colour and the colour noise's
      components come from 512 of the training images.
  decay:
    when: [task.decay=kernels]
    text: The paper's update rule speaks of weights, so biases do not decay.
  lrn:
    when: [model.lrn=true]
    text: The LRN is the printed formula. The first author's code divides its sum by 5, and has k = 1.
  bias:
    when: [model.bias=1]
    text: >-
      Five layers' biases start at 1, as published. Caffe's replication found that the loss then stayed flat, and used
      0.1: model.bias=0.1.
