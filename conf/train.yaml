# What every training run has. The recipe fills in the rest.
defaults:
  - _self_
  - machine: auto
  - logger: none
  - recipe: resnet_cifar
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0
budget: paper      # paper, short, demo or smoke
out: runs
jobs: null         # runs at once; null fills the machine

eval:
  precision: fp32  # of the final test
  every: null      # steps between points of the test curve; null is an eighth of the run, 1,000 at most
  curve_size: null # test images behind each such point; null is a tenth of the examples between two points

measure: []        # responses, gradients; for a VAE: manifold, samples, reconstructions, codes, gradient_variance
