# Draw new images from trained weights.
weights: null      # a run folder or hf:REPO
model:
  _target_: null   # weights of your own model load only if you name its class here

n: 64
seed: 0
sampler: ddpm      # or ddim, which is not the paper's
steps: null        # null is all of a DDPM's, as in the paper
out: runs

machine: {accelerator: auto, devices: 1, precision: auto, fastpath: true}
