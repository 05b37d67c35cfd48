# @package _global_
# The paper's process and loss on points in the plane, where the true score is known.
#   classics train recipe=ddpm_points "measure=[score,langevin]"
defaults:
  - /model: point_ddpm
  - /task: ddpm
  - /data: mixture
  - _self_

steps: 20000
batch_size: 512

optimizer: {_target_: torch.optim.Adam, lr: 1.0e-2}
task: {clip: 1.0}
schedule: {_target_: classics.tasks.schedules.WarmUp, warm_up: 100, decay: cosine}

augment: {pixels: signed}
eval: {timesteps: 0, batch_size: 2000}

budgets:
  short: {set: [steps=8000], departure: "The short budget trains for 8,000 steps."}
  demo:  {set: [steps=8000], departure: "The demo budget trains for 8,000 steps."}
  smoke:
    set: [steps=2, batch_size=8, model.width=8, model.timesteps=25, schedule.warm_up=1, data.test_size=8, eval.every=2]
    departure: The smoke budget trains a tiny net for 2 steps. It shows only that the code runs.

departures:
  points: >-
    The data are points in the plane, from a mixture of five Gaussians, and the net is a small multilayer perceptron.
    Its learning rate falls to zero, in place of the paper's moving average of the weights.
