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

weights: null      # what to test: a run folder, hf:REPO or akamaster:FILE; a list is an ensemble
image_size: null   # the side of the net's input; null is that of the weights
model:
  _target_: null   # weights of your own model load only if you name its class here

seed: 0            # decides the noise of a test that draws any
batch_size: 128    # images in one pass, over all devices
out: runs          # the folder that gets the results
jobs: null         # tests at once; null fills the machine
debug: false       # true runs in this process, so that breakpoint() works
trainer: {}        # arguments of Lightning's Trainer, as trainer.profiler=simple

machine:
  precision: fp32  # the arithmetic of the test: fp32, bf16 or fp16
eval:
  precision: ${machine.precision}  # the same, under the name that `train` has for it
  batch_size: null # images in one pass of a test; null follows batch_size
  on_train: null   # true also scores as many training images
  crops: null      # views of each test image: 1, 10, 50, 144, whole, dense or dense+50
  scales: null     # the short sides that those views are cut at
  filter: null     # how test images are resized: bilinear or bicubic
  square: null     # true cuts the views from the central square
  timesteps: null  # terms of a DDPM's bound: null is all, a number estimates it from that many, 0 skips it
  images: null     # how many images each measurement takes or draws
  steps: null      # steps of a DDPM's sampler, in measurements
  shots: null      # images of each class, for measure=[few_shot]
  photo: null      # an image file, for measure=[rollout]
augment:
  pad: 0           # not used: nothing is trained
  mirror: false    # not used either
  pixels: null     # the normalisation, which the weights bring

measure: []        # what to measure, as [confusion,mine.flatness]
