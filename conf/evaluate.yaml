# Test trained weights. They bring their architecture and preprocessing, and name their data.
defaults:
  - data: cifar10
  - task: classifier
  - machine: auto
  - logger: none
  - _self_
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

weights: null      # a run folder, or akamaster:FILE
model:
  _target_: null   # weights of your own model load only if you name its class here

seed: 0
batch_size: 128
out: runs
jobs: null

machine:
  precision: fp32
eval:
  precision: ${machine.precision}
  batch_size: null
augment: {pad: 0, mirror: false, pixels: null}

measure: []        # responses, gradients; for a VAE: manifold, samples, reconstructions, codes, gradient_variance
