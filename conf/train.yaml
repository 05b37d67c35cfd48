# What every training run has. The recipe fills in the rest.
defaults:
  - _self_
  - machine: auto
  - logger: none
  - callbacks: none
  - recipe: resnet_cifar
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0
budget: paper      # paper, short, demo or smoke
out: runs
jobs: null         # runs at once; null fills the machine
debug: false       # true runs in this process, so that breakpoint() works
trainer: {}        # arguments of Lightning's Trainer that leave the recipe alone, as trainer.profiler=simple

steps: null        # a recipe gives one of these two, and an override of either replaces it
epochs: null
image_size: null   # the side of the net's input; null is the data's own
weights: null      # to start from: a run folder or hf:REPO
new_head: null     # true replaces their head even if the classes are the same

augment: {pad: 0, mirror: false, pixels: null, crop: null, scale: null, area: null, lighting: null, jitter: null}

eval:
  precision: fp32  # of the final test
  every: null      # steps between points of the test curve; null is 1,000, or what gives 8 to 500 points
  curve_size: null # test images behind each such point; null is a tenth of the examples between two points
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

measure: []        # see docs/commands.md
