# @package _global_
# He, Zhang, Ren and Sun, "Deep Residual Learning for Image Recognition", section 3.4.
#   classics train recipe=resnet_imagenet model.depth=50     Table 3: 22.85% top-1 and 6.71% top-5 error
defaults:
  - /model: resnet
  - /task: classifier
  - /budgets: imagenet
  - _self_
  - /data: imagenet

epochs: 120  # 600,000 steps
batch_size: 256
image_size: 224
machine: {micro_batch: 32}  # what batch norm saw on each of the paper's eight GPUs

task: {decay: kernels}
optimizer: {_target_: torch.optim.SGD, lr: 0.1, momentum: 0.9, weight_decay: 1.0e-4}
schedule:
  _target_: classics.tasks.schedules.StepDecay
  drops: [0.25, 0.5]
  ramp: 0.0

augment: {crop: scale, scale: [256, 480], mirror: true, lighting: 0.1, pixels: mean}
eval: {crops: 10, scales: [256]}

departures:
  schedule:
    when: ["schedule.drops=[0.25,0.5]", epochs=120]
    text: >-
      The paper drops the rate when the error levels off. Here that is at 150,000 and 300,000 steps, as read off its
      Fig. 4.
  mean:
    when: [augment.pixels=mean]
    text: >-
      The mean colour is subtracted, where the paper subtracts the mean image. The mean colour and the colour noise's
      components come from 512 of the training images.
  batch_norm: Batch norm is tested with its moving averages. The released nets had theirs computed anew after training.
  decay:
    when: [task.decay=kernels]
    text: >-
      The paper does not say which parameters decay. Goyal et al. (arXiv 1706.02677, section 5.1) say that it spared
      batch norm's, so here those do not decay. Nor do biases.
