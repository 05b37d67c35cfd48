# What every training run has. The recipe fills in the rest.
defaults:
  - _self_
  - machine: auto
  - logger: none
  - callbacks: none
  - recipe: resnet_cifar
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0            # decides the first weights, the batches and all noise
budget: paper      # the length of the schedule: paper, short, demo or smoke
out: runs          # the folder that gets the run folders
jobs: null         # runs at once; null fills the machine
debug: false       # true runs in this process, so that breakpoint() works
trainer: {}        # arguments of Lightning's Trainer that leave the recipe alone, as trainer.profiler=simple

steps: null        # the length of the run in updates; an override replaces the recipe's steps or epochs
epochs: null       # the length of the run in passes over the training images, in place of steps
batch_size: null   # images in one update, over all devices; the recipe gives it
image_size: null   # the side of the net's input; null is the data's own
weights: null      # trained weights to start from: a run folder or hf:REPO
new_head: null     # true replaces the last layer of those weights even if the classes are the same

augment:
  pad: 0           # shift each image by up to this many pixels
  mirror: false    # true flips half the images from left to right
  pixels: null     # normalisation: mean, standard, signed, grey or binary; null subtracts the mean image
  crop: null       # how photos are cropped: scale, square, area or centre; null keeps whole images in memory
  scale: null      # the range of the short side, for crop=scale or square, as [256,480]
  area: null       # the least share of a photo in a crop, for crop=area; null is 0.08
  lighting: null   # the standard deviation of AlexNet's colour noise
  jitter: null     # brightness, contrast and saturation are scaled by 1 ± this
  transform: null  # a transform of each image, as augment.transform._target_=torchvision.transforms.v2.RandAugment

eval:
  precision: fp32  # the arithmetic of the final test: fp32, bf16 or fp16
  every: null      # steps between validations and test-curve points; null is 1,000, or what gives 8 to 500 points
  curve_size: null # test images behind each such point; null is a tenth of the examples between two points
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

measure: []        # what to measure after training, as [confusion,mine.flatness]
