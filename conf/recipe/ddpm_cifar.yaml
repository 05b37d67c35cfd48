# @package _global_
# Ho, Jain and Abbeel, "Denoising Diffusion Probabilistic Models", section 4 and appendix B.
#   classics train recipe=ddpm_cifar "measure=[quality]"     Table 1: FID 3.17, and 3.75 bits/dim
defaults:
  - /model: unet
  - /task: ddpm
  - /data: cifar10
  - /budgets: ddpm
  - _self_

steps: 800000
batch_size: 128

optimizer: {_target_: torch.optim.Adam, lr: 2.0e-4}
task: {clip: 1.0, average: 0.9999}
schedule: {_target_: classics.tasks.schedules.WarmUp, warm_up: 5000, decay: none}

augment: {pad: 0, mirror: true, pixels: signed}

departures:
  code: >-
    The warm-up, the clipped gradient and the clipped estimate of x0 are from the authors' code, not the paper.
    The gradient is clipped as a whole, where that code clips each device's.
  average:
    when: [task.average=0.9999]
    text: >-
      The weights' moving average is what is tested. Its decay grows as t / (t + 9) and reaches the paper's 0.9999 at
      step 90,000, so that short runs forget their initial weights.
  last_step: Scores are those of the last step. The paper's are from the checkpoint with the lowest FID.
