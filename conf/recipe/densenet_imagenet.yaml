# @package _global_
# Huang, Liu, van der Maaten and Weinberger, "Densely Connected Convolutional Networks", section 4.2.
#   classics train recipe=densenet_imagenet model.depth=121     Table 3: 25.02% top-1 and 7.71% top-5 error
defaults:
  - /model: densenet
  - /task: classifier
  - /budgets: imagenet
  - _self_
  - /data: imagenet

epochs: 90
batch_size: 256
image_size: 224
machine: {micro_batch: 64}

optimizer: {_target_: torch.optim.SGD, lr: 0.1, momentum: 0.9, nesterov: true, weight_decay: 1.0e-4}
schedule:
  _target_: classics.tasks.schedules.StepDecay
  drops: [0.33333, 0.66667]  # epochs 30 and 60
  ramp: 0.0

augment: {crop: area, area: 0.08, mirror: true, jitter: 0.4, lighting: 0.1, pixels: standard}
eval: {crops: 1, scales: [256]}

departures:
  batch_norm: The paper does not say how many images batch norm sees at once. Here it is 64 at most.
  crops: Crops are resized bilinearly, and ten of them average their softmax outputs. The authors' code sums logits.
  mean: The mean colour and the colour noise's components come from 512 of the training images.
