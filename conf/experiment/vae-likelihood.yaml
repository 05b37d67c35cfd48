title: Which method gives the data the highest likelihood?
paper: VAE
source: Kingma and Welling, "Auto-Encoding Variational Bayes" (arXiv 1312.6114), Fig. 3
about: >-
  A bound is not the likelihood itself. With only 3 latents the likelihood can be estimated by sampling, which
  also admits a method with no encoder: Monte Carlo EM (MCEM). It samples each image's code with care, and so
  must visit all of its training set for every few updates. The number in a row's name is the training set's size.
departure: >-
  Pixels are binarised once, so that a small training set stays small. The paper's estimator (appendix D) runs
  on the first 1,000 images, with 50 moves of burn-in, 50 samples to fit a full-covariance Gaussian and 50 to
  average. The importance-sampled estimate is not the paper's.
revised: After a run of 5e5 samples, whose curves changed their test images at the last point, the short budget was lengthened. No claim's test changed.

set:
  - recipe=vae_mnist
  - model.latent=3
  - model.hidden=100
  - augment.resample=false
  - data.test_size=1000
seeds: [0, 1, 2]
columns: [test/likelihood, train/likelihood, test/importance]

# These smaller nets have steps of their own, picked as in the recipe.
rows:
  AEVB 1k:        {set: [task=aevb, optimizer.lr=0.1, data.train_size=1000, &scores "task.scores=[likelihood,importance,bound]"], color: blue, paper: {test/likelihood: ~-143, train/likelihood: ~-109}}
  wake-sleep 1k:  {set: [task=wake_sleep, optimizer.lr=0.02, data.train_size=1000, *scores], color: orange, paper: {test/likelihood: ~-145, train/likelihood: ~-125.5}}
  MCEM 1k:        {set: [task=mcem, data.train_size=1000], color: green, paper: {test/likelihood: ~-141.5, train/likelihood: ~-109}}
  AEVB 50k:       {set: [task=aevb, optimizer.lr=0.1, data.train_size=50000, *scores], color: blue, paper: {test/likelihood: ~-138, train/likelihood: ~-131}}
  wake-sleep 50k: {set: [task=wake_sleep, optimizer.lr=0.02, data.train_size=50000, *scores], color: orange, paper: {test/likelihood: ~-141, train/likelihood: ~-137}}
  MCEM 50k:       {set: [task=mcem, data.train_size=50000], color: green, paper: {test/likelihood: ~-148.5, train/likelihood: ~-147}}

budgets:
  paper: {cost: 10 hours, set: [samples=6.8e7], departure: "All runs see 68 million samples. The paper's curves for 1,000 images end at about 60 million."}
  short: {cost: 25 minutes, set: [samples=2e6], departure: This experiment stops after 2e6 samples.}
  demo:  {cost: 2 minutes, set: [data.test_size=200], departure: The likelihood is estimated on 200 images.}
  smoke: {rows: [AEVB 1k, wake-sleep 1k, MCEM 1k], seeds: [0], set: [data.test_size=20]}

claims:
  - text: On 50,000 images, AEVB gives test images a higher likelihood than wake-sleep does.
    answer: "AEVB, given 50,000 images: its test log-likelihood is {AEVB 50k} nats, and wake-sleep's {wake-sleep 50k}."
    source: Fig. 3, right
    metric: test/likelihood
    least_budget: short
    holds: [AEVB 50k > wake-sleep 50k]
  - text: On 50,000 images, Monte Carlo EM learns far more slowly than both AEVB and wake-sleep.
    answer: "On 50,000 images, Monte Carlo EM lags far behind, at {MCEM 50k} nats."
    early: true
    source: Fig. 3, right
    metric: test/likelihood
    holds: [MCEM 50k < AEVB 50k - 5, MCEM 50k < wake-sleep 50k - 5]
  - text: On 1,000 images, AEVB fits the training set better than wake-sleep.
    source: Fig. 3, left
    metric: train/likelihood
    least_budget: short
    holds: [AEVB 1k > wake-sleep 1k]
  - text: On 1,000 images, Monte Carlo EM catches up with AEVB on test images, to within one nat.
    source: Fig. 3, left
    metric: test/likelihood
    least_budget: paper
    holds: [MCEM 1k > AEVB 1k - 1]

figures:
  fig3:
    caption: After Fig. 3. The estimated log-likelihood in nats per image. Hollow marks are the paper's last test values.
    panels:
      - &curves {kind: curves, x: examples, log_x: true, y_min: -220, metrics: [train/likelihood, test/likelihood], title: "1,000 training images", rows: [AEVB 1k, wake-sleep 1k, MCEM 1k],
                 reference: {AEVB 1k: [[6.0e+7, -143]], wake-sleep 1k: [[6.0e+7, -145]], MCEM 1k: [[6.0e+7, -141.5]]}}
      - {<<: *curves, title: "50,000 training images", rows: [AEVB 50k, wake-sleep 50k, MCEM 50k],
         reference: {AEVB 50k: [[6.8e+7, -138]], wake-sleep 50k: [[6.8e+7, -141]], MCEM 50k: [[6.8e+7, -148.5]]}}
