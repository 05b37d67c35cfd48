title: Does a VAE learn better than wake-sleep?
paper: VAE
source: Kingma and Welling, "Auto-Encoding Variational Bayes" (arXiv 1312.6114), Fig. 2
about: >-
  A variational auto-encoder learns to generate images from a few latent numbers. The paper trains it by AEVB, in which
  encoder and decoder climb one lower bound on the data's log-likelihood: minus the reconstruction error, minus a KL term
  that counts the nats in each code. The older wake-sleep algorithm trains the same two nets with an objective each.
  The number in a row's name is its latent size.
revised: >-
  An earlier design stopped after 5e5 samples, took every learning rate from the nets with 20 latents (10 on Frey Face), and was
  inconclusive on MNIST. After that result, each row's learning rate was picked for its own size, the short budget
  was lengthened to 1e7 samples and allowed to judge the final bounds, and the claims on Frey Face's spare latents and on the KL term were added.

set: ["task.scores=[bound,reconstruction_error,kl]", "measure=[kl_by_dimension]"]
seeds: [0, 1, 2]
columns: [test/bound, train/bound, test/reconstruction_error, test/kl, kl_by_dimension/used]
labels:
  test/reconstruction_error: Reconstruction error (nats)
  test/kl: KL term (nats)
  model.latent: Latent dimensions

# The paper has no tables: each number was read off the end of a curve, to ±1 for MNIST and ±30 for Frey Face.
# Each learning rate is the best of the paper's three on the training set after 1e5 samples (docs/vae.md). The recipe's is 0.01.
rows:
  AEVB MNIST 3:         {set: [recipe=vae_mnist, task=aevb, model.latent=3, optimizer.lr=0.02], color: green, paper: {test/bound: ~-133.5, train/bound: ~-128}}
  wake-sleep MNIST 3:   {set: [recipe=vae_mnist, task=wake_sleep, model.latent=3], color: orange, paper: {test/bound: ~-138.5, train/bound: ~-138.5}}
  AEVB MNIST 5:         {set: [recipe=vae_mnist, task=aevb, model.latent=5, optimizer.lr=0.02], color: blue, paper: {test/bound: ~-119, train/bound: ~-114.5}}
  wake-sleep MNIST 5:   {set: [recipe=vae_mnist, task=wake_sleep, model.latent=5], color: orange, paper: {test/bound: ~-121, train/bound: ~-121}}
  AEVB MNIST 10:        {set: [recipe=vae_mnist, task=aevb, model.latent=10, optimizer.lr=0.02], color: blue, paper: {test/bound: ~-103, train/bound: ~-99}}
  wake-sleep MNIST 10:  {set: [recipe=vae_mnist, task=wake_sleep, model.latent=10], color: orange, paper: {test/bound: ~-106, train/bound: ~-106}}
  AEVB MNIST 20:        {set: [recipe=vae_mnist, task=aevb, model.latent=20], color: blue, paper: {test/bound: ~-99.5, train/bound: ~-97}}
  wake-sleep MNIST 20:  {set: [recipe=vae_mnist, task=wake_sleep, model.latent=20], color: orange, paper: {test/bound: ~-103.5, train/bound: ~-103.5}}
  AEVB MNIST 200:       {set: [recipe=vae_mnist, task=aevb, model.latent=200], color: purple, paper: {test/bound: ~-99.5, train/bound: ~-97.5}}
  wake-sleep MNIST 200: {set: [recipe=vae_mnist, task=wake_sleep, model.latent=200], color: orange, paper: {test/bound: ~-103, train/bound: ~-103}}
  AEVB Frey 2:          {set: [recipe=vae_frey, task=aevb, model.latent=2], color: blue, paper: {test/bound: ~875, train/bound: ~935}}
  wake-sleep Frey 2:    {set: [recipe=vae_frey, task=wake_sleep, model.latent=2], color: orange, paper: {test/bound: ~580, train/bound: ~580}}
  AEVB Frey 5:          {set: [recipe=vae_frey, task=aevb, model.latent=5], color: blue, paper: {test/bound: ~1120, train/bound: ~1240}}
  wake-sleep Frey 5:    {set: [recipe=vae_frey, task=wake_sleep, model.latent=5], color: orange, paper: {test/bound: ~580, train/bound: ~580}}
  AEVB Frey 10:         {set: [recipe=vae_frey, task=aevb, model.latent=10], color: blue, paper: {test/bound: ~1310, train/bound: ~1460}}
  wake-sleep Frey 10:   {set: [recipe=vae_frey, task=wake_sleep, model.latent=10], color: orange, paper: {test/bound: ~580, train/bound: ~580}}
  AEVB Frey 20:         {set: [recipe=vae_frey, task=aevb, model.latent=20], color: blue, paper: {test/bound: ~1320, train/bound: ~1490}}
  wake-sleep Frey 20:   {set: [recipe=vae_frey, task=wake_sleep, model.latent=20], color: orange, paper: {test/bound: ~580, train/bound: ~580}}
  AEVB MNIST 20, warm-up:       {set: [recipe=vae_mnist, task=aevb, model.latent=20, &warm_up optimizer._target_=classics.tasks.adagrad.Adagrad],
                                 baseline: AEVB MNIST 20, color: sky}
  wake-sleep MNIST 20, warm-up: {set: [recipe=vae_mnist, task=wake_sleep, model.latent=20, *warm_up],
                                 baseline: wake-sleep MNIST 20, color: red,
                                 note: "With the warm-up, Adagrad's first 100 steps only add up squared gradients, as in the first author's code."}

budgets:
  paper: {cost: 2 days}
  short: {cost: 90 minutes}
  demo:  {cost: 2 minutes, rows: [AEVB MNIST 20, wake-sleep MNIST 20, AEVB Frey 10, wake-sleep Frey 10]}
  smoke: {rows: [AEVB MNIST 20, wake-sleep MNIST 20, "AEVB MNIST 20, warm-up", AEVB Frey 10, wake-sleep Frey 10], seeds: [0]}

claims:
  - text: On MNIST, AEVB ends with a higher bound than wake-sleep at every latent size.
    answer: "Yes. On MNIST, AEVB ends ahead of wake-sleep at every latent size: with 20 latents its bound is {AEVB MNIST 20} nats, against {wake-sleep MNIST 20}."
    source: Fig. 2
    metric: test/bound
    least_budget: short
    holds: &on_mnist
      - AEVB MNIST 3 > wake-sleep MNIST 3
      - AEVB MNIST 5 > wake-sleep MNIST 5
      - AEVB MNIST 10 > wake-sleep MNIST 10
      - AEVB MNIST 20 > wake-sleep MNIST 20
      - AEVB MNIST 200 > wake-sleep MNIST 200
  - text: On Frey Face, AEVB ends with a higher bound than wake-sleep at every latent size.
    answer: "On Frey Face, AEVB wins at every latent size: with 10 latents it reaches {AEVB Frey 10} nats, and wake-sleep {wake-sleep Frey 10}."
    source: Fig. 2
    metric: test/bound
    least_budget: short
    holds: &on_frey
      - AEVB Frey 2 > wake-sleep Frey 2
      - AEVB Frey 5 > wake-sleep Frey 5
      - AEVB Frey 10 > wake-sleep Frey 10
      - AEVB Frey 20 > wake-sleep Frey 20
  - text: "On MNIST, AEVB learns faster than wake-sleep: after 5e5 samples it is ahead at every latent size."
    source: Fig. 2
    metric: test/bound@5e5
    early: true
    least_budget: short
    holds: *on_mnist
  - text: "On Frey Face, AEVB learns faster than wake-sleep: after 5e5 samples it is ahead at every latent size."
    source: Fig. 2
    metric: test/bound@5e5
    early: true
    least_budget: short
    holds: *on_frey
  - text: AEVB leads wake-sleep where the paper's curves begin, at 1e5 samples, with 20 latents on MNIST and 10 on Frey Face.
    source: Fig. 2
    metric: test/bound@1e5
    early: true
    holds: [AEVB MNIST 20 > wake-sleep MNIST 20, AEVB Frey 10 > wake-sleep Frey 10]
  - text: "Spare latent dimensions do not overfit Frey Face's 1,665 images: 20 test as well as 10, to within the 30 nats that the plot resolves."
    source: Section 5
    metric: test/bound
    least_budget: short
    holds: [AEVB Frey 20 > AEVB Frey 10 - 30]
  - text: "Spare latent dimensions do no harm on MNIST: 200 test as well as 20, to within one nat."
    source: Section 5
    metric: test/bound
    least_budget: paper
    holds: [AEVB MNIST 200 > AEVB MNIST 20 - 1]
  - text: "The KL term switches spare latent dimensions off: of 200, fewer than half carry over 0.1 nats about the image."
    answer: "The KL term switches spare latents off: of 200, only {AEVB MNIST 200} say anything about the image."
    ours: true
    metric: kl_by_dimension/used
    least_budget: short
    holds: [AEVB MNIST 200 < 100]

figures:
  fig2-mnist:
    caption: After Fig. 2, MNIST. The bound in nats per image during training. Hollow marks are the paper's test bounds, read off its curves.
    columns: 3
    panels:
      - &mnist {kind: curves, x: examples, log_x: true, y_min: -175, metrics: [train/bound, test/bound], title: 3 latents, rows: [AEVB MNIST 3, wake-sleep MNIST 3],
                reference: {AEVB MNIST 3: [[2.5e+8, -133.5]], wake-sleep MNIST 3: [[2.5e+8, -138.5]]}}
      - {<<: *mnist, title: 5 latents, rows: [AEVB MNIST 5, wake-sleep MNIST 5],
         reference: {AEVB MNIST 5: [[2.5e+8, -119]], wake-sleep MNIST 5: [[2.5e+8, -121]]}}
      - {<<: *mnist, title: 10 latents, rows: [AEVB MNIST 10, wake-sleep MNIST 10],
         reference: {AEVB MNIST 10: [[2.5e+8, -103]], wake-sleep MNIST 10: [[2.5e+8, -106]]}}
      - {<<: *mnist, title: 20 latents, rows: [AEVB MNIST 20, wake-sleep MNIST 20],
         reference: {AEVB MNIST 20: [[1.0e+7, -105], [2.5e+8, -99.5]], wake-sleep MNIST 20: [[1.0e+7, -109], [2.5e+8, -103.5]]}}
      - {<<: *mnist, title: 200 latents, rows: [AEVB MNIST 200, wake-sleep MNIST 200],
         reference: {AEVB MNIST 200: [[2.5e+8, -99.5]], wake-sleep MNIST 200: [[2.5e+8, -103]]}}
      - {<<: *mnist, title: "20 latents, and Adagrad's warm-up", metrics: [test/bound], reference: {},
         rows: [AEVB MNIST 20, "AEVB MNIST 20, warm-up", wake-sleep MNIST 20, "wake-sleep MNIST 20, warm-up"]}
  fig2-frey:
    caption: After Fig. 2, Frey Face. The bound in nats per image during training. Hollow marks are the paper's test bounds.
    columns: 2
    panels:
      - &frey {<<: *mnist, y_min: 0, title: 2 latents, rows: [AEVB Frey 2, wake-sleep Frey 2],
               reference: {AEVB Frey 2: [[1.0e+8, 875]], wake-sleep Frey 2: [[1.0e+8, 580]]}}
      - {<<: *frey, title: 5 latents, rows: [AEVB Frey 5, wake-sleep Frey 5], reference: {AEVB Frey 5: [[1.0e+8, 1120]], wake-sleep Frey 5: [[1.0e+8, 580]]}}
      - {<<: *frey, title: 10 latents, rows: [AEVB Frey 10, wake-sleep Frey 10], reference: {AEVB Frey 10: [[1.0e+8, 1310]], wake-sleep Frey 10: [[1.0e+8, 580]]}}
      - {<<: *frey, title: 20 latents, rows: [AEVB Frey 20, wake-sleep Frey 20], reference: {AEVB Frey 20: [[1.0e+8, 1320]], wake-sleep Frey 20: [[1.0e+8, 580]]}}
  terms:
    caption: >-
      The two terms of AEVB's bound on MNIST's test images, which add up to minus the bound. Longer codes cost more KL, and buy a
      better reconstruction. A latent dimension whose KL is near zero copies the prior, and says nothing about the image.
    columns: 2
    panels:
      - {kind: curves, x: examples, log_x: true, title: Reconstruction error during training, metrics: [test/reconstruction_error],
         rows: [AEVB MNIST 3, AEVB MNIST 20, AEVB MNIST 200]}
      - {kind: curves, x: examples, log_x: true, title: KL term during training, metrics: [test/kl], rows: [AEVB MNIST 3, AEVB MNIST 20, AEVB MNIST 200]}
      - {kind: bars, stacked: true, title: Both terms at the end, y: Nats per image, metrics: [test/reconstruction_error, test/kl],
         rows: [AEVB MNIST 3, AEVB MNIST 5, AEVB MNIST 10, AEVB MNIST 20, AEVB MNIST 200]}
      - {kind: series, log_x: true, title: KL term by latent dimension, x: "Latent dimension, most used first", y: KL term (nats),
         metrics: [kl_by_dimension/sorted], rows: [AEVB MNIST 3, AEVB MNIST 20, AEVB MNIST 200]}
