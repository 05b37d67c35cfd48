title: How does a net learn to draw digits from random numbers?
paper: VAE
scaled_down: true
source: After Kingma and Welling, "Auto-Encoding Variational Bayes" (arXiv 1312.6114), section 2 and Figs. 2 and 4
about: >-
  A variational auto-encoder's encoder draws a random code for each image, and its decoder rebuilds the image from that code. Both
  climb one lower bound on the data's log-likelihood: minus the reconstruction error, minus a KL term that counts the nats in the code.
  The gradient can pass through the draw if that is written as z = μ + σ ε, the reparameterisation trick. The older ways are the score
  function, which only learns how good each draw was, and wake-sleep, which gives each net an objective of its own.
departure: The nets have 100 hidden units and 10 latents, or 2 for the picture.

set: [recipe=vae_mnist, data=digits, model.hidden=100, "task.scores=[bound,reconstruction_error,kl]"]
columns: [test/bound, train/bound, test/reconstruction_error, test/kl]
labels: {test/reconstruction_error: Reconstruction error (nats), test/kl: KL term (nats)}

# Each learning rate is the best of the paper's three on the training set after 1e5 samples (docs/vae.md).
rows:
  VAE:            {set: [task=aevb, model.latent=10, optimizer.lr=0.1, "measure=[gradient_variance]"], color: blue}
  wake-sleep:     {set: [task=wake_sleep, model.latent=10, optimizer.lr=0.02], color: orange}
  score function: {set: [task=aevb, task.estimator=score, model.latent=10, optimizer.lr=0.02], color: green}
  VAE, 2 latents: {set: [task=aevb, model.latent=2, optimizer.lr=0.1, "measure=[manifold,codes]"], seeds: [0]}

budgets:
  paper: {cost: 3 hours}
  short: {cost: 10 minutes}
  demo:  {cost: 1 minute, set: [samples=4e5], departure: This experiment stops after 4e5 samples.}
  smoke: {seeds: [0]}

claims:
  - text: The reparameterisation trick gives a gradient with under a hundredth of the score function's variance.
    answer: "With the reparameterisation trick: without it, the gradient has {VAE} times the variance."
    source: Section 2.2
    metric: gradient_variance/score_over_B
    holds: [VAE > 100]
  - text: A VAE that is trained with the trick reaches a higher bound than with the score function, and than with wake-sleep.
    answer: "The trick reaches a bound of {VAE} nats, where wake-sleep reaches {wake-sleep} and the score function {score function}."
    source: Section 2.2 and Fig. 2
    metric: test/bound
    holds: [VAE > score function, VAE > wake-sleep]

figures:
  manifold:
    caption: After Figs. 4 and 2. What a VAE with two latents draws for an even grid of codes, and the bound on test images during training.
    panels:
      - {kind: image, title: Decoded codes, metrics: [manifold], rows: ["VAE, 2 latents"], x: First latent, y: Second latent}
      - {kind: curves, title: Three ways to train, x: examples, log_x: true, metrics: [test/bound], rows: [VAE, wake-sleep, score function]}
  terms:
    caption: The bound's two terms during training. Nats that are spent on the code buy a better reconstruction.
    panels:
      - {kind: curves, x: examples, log_x: true, metrics: [test/reconstruction_error], rows: &three [VAE, wake-sleep, score function]}
      - {kind: curves, x: examples, log_x: true, metrics: [test/kl], rows: *three}
  codes:
    caption: The codes of the test digits. The net never saw a label.
    panels: [{kind: scatter, metrics: [codes], rows: ["VAE, 2 latents"]}]
