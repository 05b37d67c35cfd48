# @package _global_
# One step is one EM iteration over the whole training set. Fig. 3 has model.latent=3 model.hidden=100.
task:
  _target_: classics.tasks.mcem.MonteCarloEM
  leapfrogs: 10         # steps of hybrid Monte Carlo in each E step
  updates: 5            # gradient steps on the decoder in each M step
  scores: [likelihood]  # what is tested

data:
  train_size: 1000
batch_size: ${data.train_size}
augment:
  resample: false  # a chain belongs to one image

departures:
  mcem: >-
    Monte Carlo EM works on the whole training set at once, as the first author's code does, and one iteration
    counts each image as one sample. Its chains start from the prior, and each leapfrog step is jittered by ±50%.
