title: Can a laptop train a diffusion model from nothing?
source: After Ho, Jain and Abbeel, "Denoising Diffusion Probabilistic Models" (arXiv 2006.11239), Algorithms 1 and 2
about: >-
  A small U-Net learns to denoise MNIST, and then draws digits from pure noise. Each sample is judged by its five nearest
  training images, as real test digits are: do they agree on a class, and how near are they?
departure: The paper does not use MNIST, so the claims here are not its own.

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
  - {text: "The samples are recognisable: their neighbours agree on a digit at least 85% as well as those of real ones.",
     metric: generated/agreement, over: samples, holds: [DDPM > 0.85]}
  - {text: "They lie about as near the training set as real test digits do, so they are neither noise nor copies.",
     metric: generated/distance, over: samples, holds: [DDPM < 1.25, DDPM > 0.75]}

figures:
  samples:
    caption: Samples from the averaged weights (left), and some runs' guesses of their result from the first step to the last.
    panels:
      - {kind: image, metrics: [generated], rows: [DDPM]}
      - {kind: image, metrics: [coarse_to_fine], rows: [DDPM]}
  loss:
    caption: The simple loss of the trained weights (dashed) and of their average on test images (bold).
    panels: [{kind: curves, metrics: [train/loss, test/loss], rows: [DDPM], log: true}]
