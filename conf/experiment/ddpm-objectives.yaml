title: What should a diffusion model predict, and with which loss?
paper: DDPM
source: Ho, Jain and Abbeel, "Denoising Diffusion Probabilistic Models" (arXiv 2006.11239), Table 2
about: >-
  The net can predict the noise or the previous step's mean, be trained on the true bound or on a plain squared error, and
  have a fixed or a learned variance. The paper finds that noise with the plain error gives by far the best samples, and
  that two of the combinations are unstable.
departure: Only the paper's budget scores samples by FID. The others show a grid of them.

set: [recipe=ddpm_cifar, "measure=[generated]", eval.precision=auto]
columns: [test/bits_per_dim, quality/fid, quality/inception_score]

rows:
  mean, bound, learned:  {set: [model.predicts=mean, task.loss=bound, model.variance=learned], paper: {quality/fid: 23.69, quality/inception_score: 7.28}}
  mean, bound:           {set: [model.predicts=mean, task.loss=bound, model.variance=beta], paper: {quality/fid: 13.22, quality/inception_score: 8.06}}
  mean, simple:          {set: [model.predicts=mean, task.loss=simple, model.variance=beta], note: Unstable in the paper.}
  noise, bound, learned: {set: [model.predicts=noise, task.loss=bound, model.variance=learned], note: Unstable in the paper.}
  noise, bound:          {set: [model.predicts=noise, task.loss=bound, model.variance=beta], paper: {quality/fid: 13.51, quality/inception_score: 7.67, test/bits_per_dim: 3.70}}
  noise, simple:         {set: [model.predicts=noise, task.loss=simple, model.variance=beta], paper: {quality/fid: 3.17, quality/inception_score: 9.46, test/bits_per_dim: 3.75}}

budgets:
  paper: {cost: 4 years, set: ["measure=[generated,quality]"]}
  short: {cost: 90 minutes, rows: &noise ["noise, bound", "noise, simple"]}
  demo:  {cost: 2 minutes, rows: *noise}
  smoke: {seeds: [0]}

claims:
  - {text: The simple loss gives better samples than training on the bound does., answer: "The noise, with the simple loss: its FID is {noise, simple}, against {noise, bound} with the bound.",
     source: Table 2, metric: quality/fid, holds: ["noise, simple < noise, bound"], least_budget: paper}
  - {text: Training on the bound gives fewer bits per dimension than the simple loss does.,
     answer: "Training on the bound compresses better, to {noise, bound} bits per dimension against {noise, simple}.", source: Section 4.1, metric: test/bits_per_dim, holds: ["noise, bound < noise, simple"]}
  - {text: Predicting the mean works only with the bound., source: Table 2, metric: quality/fid, holds: ["mean, bound < mean, simple"], fails: ["mean, simple"], least_budget: paper}
  - {text: A learned variance gives worse samples than a fixed one., source: Table 2, metric: quality/fid, holds: ["mean, bound < mean, bound, learned"], least_budget: paper}
  - text: The four stable choices of Table 2 reach the paper's FID.
    source: Table 2
    metric: quality/fid
    matches: ["mean, bound, learned", "mean, bound", "noise, bound", "noise, simple"]
    tolerance: 2.0

figures:
  samples:
    caption: Samples from each row's first seed.
    columns: 3
    panels:
      - {kind: image, metrics: [generated], title: "mean, bound, learned", rows: ["mean, bound, learned"]}
      - {kind: image, metrics: [generated], title: "mean, bound", rows: ["mean, bound"]}
      - {kind: image, metrics: [generated], title: "mean, simple", rows: ["mean, simple"]}
      - {kind: image, metrics: [generated], title: "noise, bound, learned", rows: ["noise, bound, learned"]}
      - {kind: image, metrics: [generated], title: "noise, bound", rows: ["noise, bound"]}
      - {kind: image, metrics: [generated], title: "noise, simple", rows: ["noise, simple"]}
