# @package _global_
# The paper's method with a small net, on data that the paper does not use.
#   classics train recipe=ddpm_mnist budget=short     digits in a quarter of an hour on two cores
defaults:
  - ddpm_cifar
  - _self_
  - override /data: mnist

model: {width: 64, multipliers: [1, 2, 2], attention: []}
steps: 50000
schedule: {warm_up: 1000}
augment: {mirror: false}

budgets:
  short:
    set: [steps=6000, batch_size=32, model.width=32, model.blocks=1, model.dropout=0, optimizer.lr=1e-3,
          schedule.warm_up=200, eval.timesteps=16, data.test_size=256, eval.steps=250]
    departure: >-
      The short budget trains a narrow net without dropout for 6,000 steps of 32 images at a rate of 0.001, samples in
      250 steps, and estimates the bound from 16 of its terms on 256 test images.

departures:
  mnist:
    when: [data._target_=classics.data.mnist.MNIST, augment.mirror=false]
    text: Adapted to MNIST, with no mirroring.
  unet:
    when: ["model.multipliers=[1,2,2]", "model.attention=[]"]
    text: The U-Net has three levels, and attends only in its middle.
  last_step: ""
