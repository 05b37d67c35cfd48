# Draw new images from trained weights.
weights: null      # a run folder
model:
  _target_: null   # weights of your own model load only if you name its class here

n: 64
seed: 0
out: runs
