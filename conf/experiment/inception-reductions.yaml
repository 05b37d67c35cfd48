title: What do the Inception module's 1×1 reductions cost in error?
source: Szegedy et al., "Going Deeper with Convolutions" (arXiv 1409.4842), section 4 and Fig. 2
about: >-
  The naive Inception module runs its 3×3 and 5×5 layers on all of its input's channels. The paper first reduces those
  with cheap 1×1 layers, which is what makes the net affordable. It does not test the naive form.
departure: >-
  This follows from the paper's argument and is not its experiment. It uses quarter-width, 32-pixel nets on CIFAR-10.
  Both keep the 1×1 layer behind the pool, so their modules have the same outputs.

set: [recipe=lineage_cifar, model=googlenet, model.width=0.25]
columns: [test/error, train/error]

rows:
  with reductions: {set: [model.reductions=true]}
  without:         {set: [model.reductions=false]}

budgets:
  paper: {cost: 1 day}
  short: {cost: 15 minutes}
  demo:  {cost: 2 minutes}
  smoke: {seeds: [0], set: [model.width=0.05]}

claims:
  - {text: "The reductions, which halve the work, cost less than one point of test error.", source: section 4, metric: test/error,
     holds: [with reductions < without + 1], least_budget: short}

figures:
  cost:
    caption: Test error against multiply-adds (left), and during training (right).
    panels:
      - {kind: points, x: multiply_adds, metrics: [test/error], lines: {with reductions: [with reductions], without: [without]}}
      - {kind: curves, metrics: [train/error, test/error], rows: [with reductions, without]}
