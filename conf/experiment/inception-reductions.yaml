title: What do the Inception module's 1×1 reductions save, and what do they cost in error?
source: Szegedy et al., "Going Deeper with Convolutions" (arXiv 1409.4842), section 4 and Fig. 2
about: >-
  An Inception module runs 1×1, 3×3 and 5×5 layers and a pool side by side. In its naive form the large kernels read all of the
  input's channels. The paper first reduces those with cheap 1×1 layers, and argues that a few channels keep what matters.
departure: >-
  The paper argues this and does not train the naive form, so the margin of one point is ours. The nets are GoogLeNet's form for small
  images, cut to its first two modules, with a quarter of the channels and no dropout. Both keep the 1×1 layer behind the pool, so their
  modules have the same outputs.
paper: GoogLeNet
scaled_down: true

set: [recipe=lineage_quick, model=googlenet, model.width=0.25, model.inceptions=2, model.dropout=0]
columns: [test/error, train/error, multiply_adds]

rows:
  with reductions: {set: [model.reductions=true], color: blue}
  naive:           {set: [model.reductions=false], color: orange}

budgets:
  paper: {cost: 6 hours}
  short: {cost: 15 minutes, set: [image_size=16, augment.pad=2], departure: "The images are shrunk to 16 pixels, and shifted by up to 2."}
  demo:  {cost: 1 minute, seeds: [0, 1, 2, 3]}
  smoke: {seeds: [0], set: [model.width=0.05]}

claims:
  - text: The 1×1 reductions save over a third of an Inception net's multiply-adds.
    answer: The reductions cut the work from {naive} multiply-adds for each image to {with reductions}.
    source: Section 4
    metric: multiply_adds
    holds: [3 * with reductions < 2 * naive]
    counted: true
  - text: The 1×1 reductions raise an Inception net's test error by less than one point.
    answer: "They cost less than a point of test error: {with reductions}% with them, and {naive}% without."
    source: Section 4
    metric: test/error
    holds: [with reductions < naive + 1]

figures:
  cost:
    caption: The work for one image, and the test error during training.
    panels:
      - {kind: bars, metrics: [multiply_adds], rows: &both [with reductions, naive]}
      - {kind: curves, metrics: [test/error], rows: *both}
