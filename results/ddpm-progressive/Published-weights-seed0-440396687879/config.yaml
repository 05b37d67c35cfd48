recipe: published
budget: demo
seed: 0
steps: 0
epochs: null
batch_size: 16
image_size: 32
weights: hf:google/ddpm-cifar10-32
new_head: null
model:
  _target_: classics.models.ddpm.DDPM
  width: 128
  multipliers:
  - 1
  - 2
  - 2
  - 2
  attention:
  - 1
  blocks: 2
  variance: beta
data:
  _target_: classics.data.cifar10.CIFAR10
  root: null
  mirrors: null
  train_size: null
  val_size: null
  test_size: 16
task:
  _target_: classics.tasks.ddpm.Denoising
  loss: simple
  clip: null
  average: null
optimizer: null
schedule: null
augment:
  pad: 0
  mirror: false
  pixels: signed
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
  precision: auto
  every: null
  curve_size: null
  spacing: null
  batch_size: null
  on_train: null
  timesteps: 0
  images: 4
  steps: 25
  shots: null
  photo: null
measure:
- coarse_to_fine
- shared_latents
- interpolation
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
  experiment: 'The weights are the published google/ddpm-cifar10-32. The paper''s
    Figs. 7 to 9 are of faces at 256 pixels, and it judges them by eye: the numbers
    behind these claims are ours.'
  experiment_budget: A whole chain has 25 longer steps, not 1,000.
origin:
  command: classics reproduce ddpm-progressive budget=demo
  experiment: ddpm-progressive
  row: Published weights
  changes: {}
  paper: {}
fingerprint:
  data: 2261e71354c0
  weights: 1558dbe3fb093b0857d473e376b711eeda1b186c557be5e85b3a56300cd49f0f
