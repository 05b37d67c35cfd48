title: How much noise does the reparameterisation trick remove?
source: Kingma and Welling, "Auto-Encoding Variational Bayes" (arXiv 1312.6114), sections 2.2 to 2.4
about: >-
  The bound is an average over random codes, so its gradient must be estimated. The usual estimator, the score
  function, only learns how good each drawn code was. Writing the code as z = μ + σ ε lets the gradient pass
  through it. Estimator A does that for the whole bound; B also works out the KL term exactly.
departure: >-
  The paper states these claims without measuring them, so the thresholds are ours. Variance is that of the
  encoder's gradient on one batch of 100 test images, over 50 draws of the noise, summed over its weights.
  All rows train with the step that was picked for estimator B.

set: [recipe=vae_mnist, model.latent=20, "measure=[gradient_variance]", eval.curve_size=2000]
seeds: [0, 1, 2]
columns: [test/bound, gradient_variance/B, gradient_variance/A, gradient_variance/score]

rows:
  estimator B:    {set: [task.estimator=B, task.samples=1], color: red}
  estimator A:    {set: [task.estimator=A, task.samples=1], color: C0}
  score function: {set: [task.estimator=score, task.samples=1], color: grey}
  B with L=4:     {set: [task.estimator=B, task.samples=4], color: orange}

budgets:
  paper: {cost: 20 hours}
  short: {cost: 3 minutes, set: [samples=3e5], departure: This experiment stops after 3e5 samples.}
  demo:  {cost: 2 minutes}
  smoke: {seeds: [0]}

claims:
  - text: The score function's gradient has over a hundred times the variance of estimator B's.
    source: Section 2.2
    metric: gradient_variance/log10_score_over_B
    holds: [estimator B > 2]
  - text: Estimator B has less variance than estimator A.
    source: Section 2.3
    metric: gradient_variance/log10_A_over_B
    holds: [estimator B > 0]
  - text: Training with the score function is impractical; it ends far behind.
    source: Section 2.2
    metric: test/bound
    holds: [score function < estimator B - 10, score function < estimator A - 10]
  - text: One sample per image is enough with batches of 100; four gain less than two nats.
    source: Section 2.3
    metric: test/bound
    least_budget: paper
    holds: [B with L=4 < estimator B + 2]

figures:
  variance:
    caption: Left, the variance of each estimator on the net that estimator B trained. Right, training with each; a line under -400 is cut off.
    panels:
      - {kind: bars, log: true, rows: [estimator B], metrics: [gradient_variance/B, gradient_variance/A, gradient_variance/score_baseline, gradient_variance/score]}
      - {kind: curves, x: examples, log_x: true, y_min: -400, metrics: [test/bound], rows: [estimator B, estimator A, score function, B with L=4]}
