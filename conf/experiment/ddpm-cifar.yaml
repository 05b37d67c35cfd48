title: Does a diffusion model reach the paper's sample quality and likelihood on CIFAR-10?
paper: DDPM
source: Ho, Jain and Abbeel, "Denoising Diffusion Probabilistic Models" (arXiv 2006.11239), Table 1
about: >-
  A DDPM learns to undo a little noise at a time, and draws an image by starting from pure noise. FID compares 50,000 of
  its samples with the training set, and lower is better. Bits per dimension bound how well it could compress test images.

set: [recipe=ddpm_cifar, eval.on_train=true, "measure=[generated]", eval.precision=auto]
seeds: [0]
columns: [test/bits_per_dim, train/bits_per_dim, quality/fid, quality/inception_score]

rows:
  simple loss: {set: [task.loss=simple], paper: {quality/fid: 3.17, quality/inception_score: 9.46, test/bits_per_dim: 3.75, train/bits_per_dim: 3.72}}
  full bound:  {set: [task.loss=bound], paper: {quality/fid: 13.51, quality/inception_score: 7.67, test/bits_per_dim: 3.70, train/bits_per_dim: 3.69}}

budgets:
  paper: {cost: 6 months, set: ["measure=[generated,quality]"]}
  short: {instead: ddpm-mnist}
  demo:  {instead: ddpm-score}
  smoke: {}

claims:
  - {text: With the simple loss a DDPM reaches the paper's FID of 3.17., answer: "Yes: its FID is {simple loss}, and the paper's 3.17.", source: Table 1, metric: quality/fid, matches: [simple loss], tolerance: 0.3}
  - {text: With the simple loss a DDPM reaches the paper's Inception score of 9.46., source: Table 1, metric: quality/inception_score, matches: [simple loss], tolerance: 0.3}
  - {text: The simple loss and the full bound each reach the paper's test bits per dimension., source: Table 1, metric: test/bits_per_dim, matches: [simple loss, full bound], tolerance: 0.03}
  - {text: The simple loss and the full bound each reach the paper's training bits per dimension., source: Table 1, metric: train/bits_per_dim, matches: [simple loss, full bound], tolerance: 0.03}

figures:
  samples:
    caption: Samples from the averaged weights.
    panels:
      - {kind: image, metrics: [generated], title: Simple loss, rows: [simple loss]}
      - {kind: image, metrics: [generated], title: Full bound, rows: [full bound]}
