# @package _global_
# DDPM at 256 pixels (appendix B), for a folder of images. The length is that of the paper's CelebA-HQ run.
#   classics train recipe=ddpm_256 data.root=faces
defaults:
  - ddpm_cifar
  - _self_
  - override /data: folder

model: {multipliers: [1, 1, 2, 2, 4, 4], attention: [4], dropout: 0.0, variance: posterior}
steps: 500000
batch_size: 64
image_size: 256
machine: {micro_batch: 8}

optimizer: {lr: 2.0e-5}
augment: {crop: centre}
eval: {crops: 1, scales: [256], batch_size: 8, timesteps: 32}
