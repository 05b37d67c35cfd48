title: Can a laptop train a diffusion model from nothing?
paper: DDPM
ours: true
source: After Ho, Jain and Abbeel, "Denoising Diffusion Probabilistic Models" (arXiv 2006.11239), Algorithms 1 and 2
about: >-
  A small U-Net learns to denoise MNIST, and then draws digits from pure noise. Each sample is judged by its five nearest
  training images, as real test digits are: do they agree on a class, and how near are they?
departure: The paper does not use MNIST, so the claims here are not its own.
revised: After 3,000 steps both claims were inconclusive, and the short budget was raised to 6,000. The claims' tests were not changed.

set: [recipe=ddpm_mnist, "measure=[generated,coarse_to_fine]", eval.precision=auto]
seeds: [0]
columns: [test/bits_per_dim, generated/agreement, generated/distance, generated/classes]

rows:
  DDPM: {set: []}

budgets:
  paper: {cost: 1 day}
  short: {cost: 15 minutes}
  demo:  {cost: 1 minute}
  smoke: {}

claims:
  - {text: "A small DDPM draws recognisable digits: their nearest training images agree on a class at least 85% as well as those of real digits.",
     answer: "Yes. Its samples are recognisable: their nearest training images agree on a digit {DDPM} times as often as those of real test digits.",
     metric: generated/agreement, over: samples, holds: [DDPM > 0.85]}
  - {text: "The samples are neither noise nor copies: they lie about as near the training set as real test digits do.",
     metric: generated/distance, over: samples, holds: [DDPM < 1.25, DDPM > 0.75]}

figures:
  samples:
    caption: Samples from the averaged weights, and some runs' guesses of their result from the first step to the last.
    panels:
      - {kind: image, metrics: [generated], rows: [DDPM], title: Samples}
      - {kind: image, metrics: [coarse_to_fine], rows: [DDPM], x: Steps that remain (t), y: Sampling run,
         column_labels: ["1000", "", "800", "", "600", "", "400", "", "200", "", "0"]}
  loss:
    caption: The simple loss of the trained weights on training images, and of their average on test images.
    panels: [{kind: curves, metrics: [train/loss, test/loss], rows: [DDPM], log: true}]
