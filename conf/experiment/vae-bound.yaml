title: Does a VAE learn better than wake-sleep?
source: Kingma and Welling, "Auto-Encoding Variational Bayes" (arXiv 1312.6114), Fig. 2
about: >-
  A variational auto-encoder learns to generate images from a few latent numbers. The paper trains it by AEVB,
  in which encoder and decoder climb one lower bound on the data's log-likelihood. The older wake-sleep
  algorithm trains the same two nets with an objective each. The number in a row's name is its latent size.

seeds: [0, 1, 2]
columns: [test/bound, train/bound]

# The paper has no tables: each number was read off the end of a curve, to ±1 for MNIST and ±30 for Frey Face.
rows:
  AEVB MNIST 3:         {set: [recipe=vae_mnist, task=aevb, model.latent=3], color: red, paper: {test/bound: ~-133.5, train/bound: ~-128}}
  wake-sleep MNIST 3:   {set: [recipe=vae_mnist, task=wake_sleep, model.latent=3], color: green, paper: {test/bound: ~-138.5, train/bound: ~-138.5}}
  AEVB MNIST 5:         {set: [recipe=vae_mnist, task=aevb, model.latent=5], color: red, paper: {test/bound: ~-119, train/bound: ~-114.5}}
  wake-sleep MNIST 5:   {set: [recipe=vae_mnist, task=wake_sleep, model.latent=5], color: green, paper: {test/bound: ~-121, train/bound: ~-121}}
  AEVB MNIST 10:        {set: [recipe=vae_mnist, task=aevb, model.latent=10], color: red, paper: {test/bound: ~-103, train/bound: ~-99}}
  wake-sleep MNIST 10:  {set: [recipe=vae_mnist, task=wake_sleep, model.latent=10], color: green, paper: {test/bound: ~-106, train/bound: ~-106}}
  AEVB MNIST 20:        {set: [recipe=vae_mnist, task=aevb, model.latent=20], color: red, paper: {test/bound: ~-99.5, train/bound: ~-97}}
  wake-sleep MNIST 20:  {set: [recipe=vae_mnist, task=wake_sleep, model.latent=20], color: green, paper: {test/bound: ~-103.5, train/bound: ~-103.5}}
  AEVB MNIST 200:       {set: [recipe=vae_mnist, task=aevb, model.latent=200], color: red, paper: {test/bound: ~-99.5, train/bound: ~-97.5}}
  wake-sleep MNIST 200: {set: [recipe=vae_mnist, task=wake_sleep, model.latent=200], color: green, paper: {test/bound: ~-103, train/bound: ~-103}}
  AEVB Frey 2:          {set: [recipe=vae_frey, task=aevb, model.latent=2], color: red, paper: {test/bound: ~875, train/bound: ~935}}
  wake-sleep Frey 2:    {set: [recipe=vae_frey, task=wake_sleep, model.latent=2], color: green, paper: {test/bound: ~580, train/bound: ~580}}
  AEVB Frey 5:          {set: [recipe=vae_frey, task=aevb, model.latent=5], color: red, paper: {test/bound: ~1120, train/bound: ~1240}}
  wake-sleep Frey 5:    {set: [recipe=vae_frey, task=wake_sleep, model.latent=5], color: green, paper: {test/bound: ~580, train/bound: ~580}}
  AEVB Frey 10:         {set: [recipe=vae_frey, task=aevb, model.latent=10], color: red, paper: {test/bound: ~1310, train/bound: ~1460}}
  wake-sleep Frey 10:   {set: [recipe=vae_frey, task=wake_sleep, model.latent=10], color: green, paper: {test/bound: ~580, train/bound: ~580}}
  AEVB Frey 20:         {set: [recipe=vae_frey, task=aevb, model.latent=20], color: red, paper: {test/bound: ~1320, train/bound: ~1490}}
  wake-sleep Frey 20:   {set: [recipe=vae_frey, task=wake_sleep, model.latent=20], color: green, paper: {test/bound: ~580, train/bound: ~580}}
  # The same four runs at every budget, far enough to be held against the paper's curves.
  AEVB MNIST 20 at 1e7:       {set: [recipe=vae_mnist, task=aevb, model.latent=20, samples=1e7], seeds: [0], color: red, paper: {test/bound: ~-105}}
  wake-sleep MNIST 20 at 1e7: {set: [recipe=vae_mnist, task=wake_sleep, model.latent=20, samples=1e7], seeds: [0], color: green, paper: {test/bound: ~-109}}
  AEVB Frey 10 at 1e7:        {set: [recipe=vae_frey, task=aevb, model.latent=10, samples=1e7], seeds: [0], color: red}
  wake-sleep Frey 10 at 1e7:  {set: [recipe=vae_frey, task=wake_sleep, model.latent=10, samples=1e7], seeds: [0], color: green, paper: {test/bound: ~580},
                               note: "The four rows at 1e7 stop after that many samples, and the paper's numbers beside them are read at that point."}

budgets:
  paper: {cost: 2 days}
  short: {cost: 25 minutes}
  demo:  {cost: 2 minutes, rows: &two [AEVB MNIST 20, wake-sleep MNIST 20, AEVB Frey 10, wake-sleep Frey 10]}
  smoke: {rows: *two, seeds: [0]}

claims:
  - text: On MNIST, AEVB improves the bound faster than wake-sleep. It is ahead after 5e5 samples at every latent size.
    source: Fig. 2
    metric: test/bound@5e5
    least_budget: short
    holds: &on_mnist
      - AEVB MNIST 3 > wake-sleep MNIST 3
      - AEVB MNIST 5 > wake-sleep MNIST 5
      - AEVB MNIST 10 > wake-sleep MNIST 10
      - AEVB MNIST 20 > wake-sleep MNIST 20
      - AEVB MNIST 200 > wake-sleep MNIST 200
  - text: On MNIST, AEVB ends higher, at every latent size.
    source: Fig. 2
    metric: test/bound
    least_budget: paper
    holds: *on_mnist
  - text: On Frey Face, AEVB improves the bound faster than wake-sleep. It is ahead after 5e5 samples at every latent size.
    source: Fig. 2
    metric: test/bound@5e5
    least_budget: short
    holds: &on_frey
      - AEVB Frey 2 > wake-sleep Frey 2
      - AEVB Frey 5 > wake-sleep Frey 5
      - AEVB Frey 10 > wake-sleep Frey 10
      - AEVB Frey 20 > wake-sleep Frey 20
  - text: On Frey Face, AEVB ends higher, at every latent size.
    source: Fig. 2
    metric: test/bound
    least_budget: paper
    holds: *on_frey
  - text: Its lead shows from the first samples on, with 20 latents on MNIST and 10 on Frey Face.
    source: Fig. 2
    metric: test/bound@1e5
    holds: [AEVB MNIST 20 > wake-sleep MNIST 20, AEVB Frey 10 > wake-sleep Frey 10]
  - text: "Spare latent dimensions do no harm: 200 test as well as 20, to within one nat."
    source: Section 5
    metric: test/bound
    least_budget: paper
    holds: [AEVB MNIST 200 > AEVB MNIST 20 - 1]

figures:
  fig2-mnist:
    caption: After Fig. 2, MNIST. The bound in nats per image; dashed lines are the training set, bold lines the test set.
    columns: 3
    panels:
      - &mnist {kind: curves, x: examples, log_x: true, metrics: [train/bound, test/bound], title: 3 latents, rows: [AEVB MNIST 3, wake-sleep MNIST 3]}
      - {<<: *mnist, title: 5 latents, rows: [AEVB MNIST 5, wake-sleep MNIST 5]}
      - {<<: *mnist, title: 10 latents, rows: [AEVB MNIST 10, wake-sleep MNIST 10]}
      - {<<: *mnist, title: 20 latents, rows: [AEVB MNIST 20, wake-sleep MNIST 20]}
      - {<<: *mnist, title: 200 latents, rows: [AEVB MNIST 200, wake-sleep MNIST 200]}
  fig2-frey:
    caption: After Fig. 2, Frey Face. Dashed lines are the training set, bold lines the test set.
    columns: 2
    panels:
      - &frey {<<: *mnist, y_min: 0, title: 2 latents, rows: [AEVB Frey 2, wake-sleep Frey 2]}
      - {<<: *frey, title: 5 latents, rows: [AEVB Frey 5, wake-sleep Frey 5]}
      - {<<: *frey, title: 10 latents, rows: [AEVB Frey 10, wake-sleep Frey 10]}
      - {<<: *frey, title: 20 latents, rows: [AEVB Frey 20, wake-sleep Frey 20]}
  fig2-long:
    caption: Two panels of Fig. 2, taken to 1e7 samples.
    panels:
      - {<<: *mnist, y_min: -150, title: "MNIST, 20 latents", rows: [AEVB MNIST 20 at 1e7, wake-sleep MNIST 20 at 1e7]}
      - {<<: *frey, title: "Frey Face, 10 latents", rows: [AEVB Frey 10 at 1e7, wake-sleep Frey 10 at 1e7]}
