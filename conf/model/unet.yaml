# @package _global_
model:
  _target_: classics.models.ddpm.DDPM
  width: 128
  multipliers: [1, 2, 2, 2]  # by level
  attention: [1]             # the levels that attend, from 0: here the one at 16 pixels
  blocks: 2
  dropout: 0.1
  predicts: noise            # or mean
  variance: beta             # beta, posterior or learned
  timesteps: 1000

catalogue:
  recipe: ddpm_cifar
