title: Do AlexNet's second tower, response normalisation and overlapping pools help?
source: Krizhevsky, Sutskever and Hinton, "ImageNet Classification with Deep Convolutional Neural Networks" (NIPS 2012), section 3 and Fig. 3
about: >-
  AlexNet was split over two GPUs, as two towers that exchange features only at some layers. Unasked, one tower learned grey
  edges and the other colours. The paper credits the second tower with 1.7 points of error, local response normalisation (LRN)
  with 1.4 and overlapping pools with 0.4. Each row takes one of them away.
departure: >-
  The paper's ablations are on ImageNet. These use AlexNet's 32-pixel form with a quarter of the channels. Its weight decay is
  strong, so that a short run forgets its random first kernels as a long one does. The paper judges Fig. 3 by eye, so that threshold is ours.
paper: AlexNet
scaled_down: true

set: [recipe=lineage_quick, model=alexnet, model.width=0.25, optimizer.weight_decay=0.5, "measure=[kernels]"]
columns: [test/error, train/error, kernels/colour_gap]

rows:
  AlexNet:    {set: [], color: blue}
  one tower:  {set: [model.one_tower=true], baseline: AlexNet, color: orange, note: "Half the kernels in each convolution but the last, as in the paper."}
  no LRN:     {set: [model.lrn=false], baseline: AlexNet, color: green}
  no overlap: {set: [model.overlap=false], baseline: AlexNet, color: purple}

budgets:
  paper: {cost: 4 hours}
  short: {cost: 30 minutes}
  demo:  {instead: alexnet-overfitting}
  smoke: {seeds: [0], rows: [AlexNet, one tower], set: [model.width=0.1]}

claims:
  - text: AlexNet's two towers have a lower test error than one tower with half the kernels.
    answer: Two towers get {AlexNet}% of the test images wrong, and one tower {one tower}%.
    source: Section 3.2
    metric: test/error
    holds: [AlexNet < one tower]
    least_budget: short
  - text: "AlexNet's two towers specialise: the share of colour in their first kernels differs by over a quarter."
    answer: The towers specialise, so that one's first kernels are greyer than the other's.
    source: Fig. 3
    metric: kernels/colour_gap
    holds: [AlexNet > 0.25]
    least_budget: short
  - {text: Local response normalisation lowers AlexNet's test error., source: Section 3.3, metric: test/error, holds: [AlexNet < no LRN], least_budget: short}
  - {text: Overlapping pools lower AlexNet's test error., source: Section 3.4, metric: test/error, holds: [AlexNet < no overlap], least_budget: short}

figures:
  kernels:
    caption: After Fig. 3. The first layer's kernels in the first seed's net, with two towers and with one.
    panels:
      - {kind: image, title: Two towers, metrics: [kernels], rows: [AlexNet], row_labels: [First tower, Second tower]}
      - {kind: image, title: One tower, metrics: [kernels], rows: [one tower]}
  curves:
    caption: Training and test error.
    panels:
      - {kind: curves, metrics: [train/error], rows: &all [AlexNet, one tower, no LRN, no overlap]}
      - {kind: curves, metrics: [test/error], rows: *all}
