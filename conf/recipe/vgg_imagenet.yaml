# @package _global_
# Simonyan and Zisserman, "Very Deep Convolutional Networks for Large-Scale Image Recognition", section 3.
#   classics train recipe=vgg_imagenet model.configuration=D     Table 3: 27.0% top-1 and 8.8% top-5 error
defaults:
  - /model: vgg
  - /task: classifier
  - /budgets: imagenet
  - _self_
  - /data: imagenet

epochs: 74
batch_size: 256
image_size: 224
machine: {micro_batch: 64}  # as on each of the paper's four GPUs

optimizer: {_target_: torch.optim.SGD, lr: 0.01, momentum: 0.9, weight_decay: 5.0e-4}
task: {decay: kernels}
schedule:
  _target_: classics.tasks.schedules.StepDecay
  drops: [0.4, 0.65, 0.85]
  ramp: 0.0

augment: {crop: scale, scale: [256, 256], mirror: true, lighting: 0.1, pixels: mean}  # scale is the paper's S
eval: {crops: dense, scales: [256]}                                                    # and these are its Q

departures:
  schedule:
    when: ["schedule.drops=[0.4,0.65,0.85]"]
    text: >-
      The paper drops the rate three times, at steps that it does not give. Here they are at 40%, 65% and 85% of the
      run.
  initialisation:
    when: [model.init=glorot]
    text: >-
      Every net starts from Glorot's initialisation. The paper starts the deeper ones from net A, and reports that
      Glorot's makes that unnecessary.
  decay:
    when: [task.decay=kernels]
    text: The paper does not say whether biases decay. Here they do not.
  mean: The mean colour and the colour noise's components come from 512 of the training images.
