# Test trained weights. They bring their architecture and preprocessing, and name their data.
defaults:
  - data: cifar10
  - task: classifier
  - machine: auto
  - logger: none
  - callbacks: none
  - _self_
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

weights: null      # a run folder, hf:REPO or akamaster:FILE; a list is an ensemble
image_size: null   # null is their own
model:
  _target_: null   # weights of your own model load only if you name its class here

seed: 0
batch_size: 128
out: runs
jobs: null
debug: false
trainer: {}

machine:
  precision: fp32
eval:
  precision: ${machine.precision}
  batch_size: null
  on_train: null   # true also scores as many training images
  crops: null      # 1, 10, 50, 144, whole, dense or dense+50
  scales: null     # the short sides that they are cut at
  filter: null     # bilinear or bicubic
  square: null     # true cuts them from the central square
  timesteps: null  # of a DDPM's bound: null is all, a number estimates it from that many, 0 skips it
  images: null     # how many each measurement takes or draws
  steps: null      # of a DDPM's sampler, in measurements
  shots: null      # images of each class, for few_shot
  photo: null      # a file, for rollout
augment: {pad: 0, mirror: false, pixels: null}

measure: []        # see docs/commands.md
