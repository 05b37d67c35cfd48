recipe: lineage_quick
budget: short
seed: 0
steps: 5860
epochs: 15.0
batch_size: 128
image_size: 16
weights: null
new_head: null
model:
  _target_: classics.models.googlenet.GoogLeNet
  auxiliary: true
  reductions: false
  inceptions: 2
  dropout: 0
  width: 0.25
data:
  _target_: classics.data.cifar10.CIFAR10
  root: null
  mirrors: null
  train_size: null
  val_size: null
  test_size: null
task:
  _target_: classics.tasks.classifier.Classifier
  loss: null
  smoothing: null
  mixup: null
  decay: kernels
  head_rate: null
  clip: null
  average: null
optimizer:
  _target_: torch.optim.AdamW
  lr: 0.001
  weight_decay: 0.05
schedule:
  _target_: classics.tasks.schedules.WarmUp
  warm_up: 200
  decay: cosine
augment:
  pad: 2
  mirror: true
  pixels: standard
  resample: null
  crop: null
  scale: null
  area: null
  mixed_filters: null
  lighting: null
  jitter: null
  randaugment: null
  transform: null
eval:
  crops: null
  scales: null
  filter: null
  square: null
  precision: fp32
  every: null
  curve_size: null
  spacing: null
  batch_size: null
  on_train: null
  timesteps: null
  images: null
  steps: null
  shots: null
  photo: null
measure: []
machine:
  accelerator: auto
  devices: 1
  nodes: 1
  precision: auto
  micro_batch: null
  threads: 1
  compile: auto
  fastpath: true
  checkpoint_seconds: 60.0
logger: {}
callbacks: {}
trainer: {}
debug: false
departures:
  experiment: The paper argues this and does not train the naive form, so the margin
    of one point is ours. The nets are GoogLeNet's form for small images, cut to its
    first two modules, with a quarter of the channels and no dropout. Both keep the
    1×1 layer behind the pool, so their modules have the same outputs.
  budget: The short budget trains for 15 epochs.
  experiment_budget: The images are shrunk to 16 pixels, and shifted by up to 2.
  optimizer: The nets are trained by AdamW with a cosine schedule, not by the papers'
    SGD, under which a net without batch norm needs many more epochs to converge.
  learning_rate: The learning rate is Adam's default of 0.001, and was not tuned for
    any net.
  model: GoogLeNet's 32-pixel form has a 3×3 first layer of stride 1, one pool in
    its stem, no LRN and He initialisation, and expects unit variance.
origin:
  command: classics reproduce inception-reductions budget=short 'rows=[naive]'
  experiment: inception-reductions
  row: naive
  changes: {}
  paper: {}
fingerprint:
  data: 2261e71354c0
