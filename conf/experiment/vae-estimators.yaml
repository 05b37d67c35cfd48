title: How much noise does the reparameterisation trick remove?
paper: VAE
source: Kingma and Welling, "Auto-Encoding Variational Bayes" (arXiv 1312.6114), sections 2.2 to 2.4
about: >-
  The bound is an average over random codes, so its gradient must be estimated. The usual estimator, the score
  function, only learns how good each drawn code was. Writing the code as z = μ + σ ε lets the gradient pass
  through it. Estimator A does that for the whole bound; B also works out the KL term exactly.
departure: >-
  The paper states these claims without measuring them, so the thresholds are ours. Variance is that of the
  encoder's gradient on one batch of 100 test images, over 200 draws of the noise, summed over its weights.
revised: >-
  A run of 3e5 samples left two claims inconclusive. After it, training was lengthened, each estimator got its own learning rate, the variances were taken from 200 draws
  that all estimators share, and not 50 each, the score function's failure came to be judged by ranks, and the claim on one
  sample was opened to the short budget.

set: [recipe=vae_mnist, model.latent=20, "measure=[gradient_variance]"]
seeds: [0, 1, 2]
columns: [test/bound, gradient_variance/B, gradient_variance/A, gradient_variance/score_baseline, gradient_variance/score]
labels:
  gradient_variance/B: Variance of B
  gradient_variance/A: Variance of A
  gradient_variance/score_baseline: Variance of the score function with a baseline
  gradient_variance/score: Variance of the score function

# Each estimator has the best of the paper's three learning rates (docs/vae.md). The recipe's is 0.01.
rows:
  estimator B:    {set: [task.estimator=B, task.samples=1], color: blue}
  estimator A:    {set: [task.estimator=A, task.samples=1, optimizer.lr=0.02], color: green}
  score function: {set: [task.estimator=score, task.samples=1], color: orange}
  B with L=4:     {set: [task.estimator=B, task.samples=4], color: purple}

budgets:
  paper: {cost: 20 hours}
  short: {cost: 12 minutes, set: [samples=3e6], departure: This experiment stops after 3e6 samples.}
  demo:  {cost: 2 minutes}
  smoke: {seeds: [0]}

claims:
  - text: The score function's gradient has over a hundred times the variance of the reparameterised estimator B's.
    answer: "Nearly all of it: the score function's gradient has {estimator B} times the variance of the reparameterised one."
    source: Section 2.2
    metric: gradient_variance/score_over_B
    holds: [estimator B > 100]
  - text: "The score function is impractical: a VAE trained with it ends far behind one trained with either reparameterised estimator."
    answer: "A VAE trained with the score function ends at a bound of {score function} nats, and one trained with the trick at {estimator B}."
    source: Section 2.2
    metric: test/bound
    fails: [score function]
    holds: [score function < estimator B - 10, score function < estimator A - 10]
  - text: Estimator B, whose KL term is exact, has a less noisy gradient than estimator A.
    source: Section 2.3
    metric: gradient_variance/A_over_B
    holds: [estimator B > 1]
  - text: "One sampled code for each image is enough with batches of 100: four gain less than two nats."
    source: Section 2.3
    metric: test/bound
    least_budget: short
    holds: [B with L=4 < estimator B + 2]

figures:
  variance:
    caption: The variance of each estimator on the net that estimator B trained, and training with each. A line under -400 is cut off.
    panels:
      - {kind: bars, log: true, rows: [estimator B], y: Variance of the encoder's gradient,
         metrics: [gradient_variance/B, gradient_variance/A, gradient_variance/score_baseline, gradient_variance/score]}
      - {kind: curves, x: examples, log_x: true, y_min: -400, metrics: [test/bound], rows: [estimator B, estimator A, score function, B with L=4]}
