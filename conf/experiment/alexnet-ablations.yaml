title: Which of AlexNet's parts matter on CIFAR-10?
source: Krizhevsky, Sutskever and Hinton, "ImageNet Classification with Deep Convolutional Neural Networks" (NIPS 2012), sections 3.3, 3.4 and 4
about: >-
  The paper credits local response normalisation (LRN) and overlapping pooling with small gains, and dropout and
  augmentation with holding off heavy overfitting. Each row takes one of them away.
departure: The paper's ablations are on ImageNet. These use a half-width, 32-pixel AlexNet on CIFAR-10.

set: [recipe=lineage_cifar, model=alexnet, model.width=0.5, "measure=[kernels]"]

rows:
  AlexNet:         {set: []}
  no LRN:          {set: [model.lrn=false], baseline: AlexNet}
  no overlap:      {set: [model.overlap=false], baseline: AlexNet}
  no dropout:      {set: [model.dropout=0], baseline: AlexNet}
  no augmentation: {set: [augment.pad=0, augment.mirror=false], baseline: AlexNet}

budgets:
  paper: {cost: 1 day}
  short: {cost: 20 minutes}
  demo:  {cost: 2 minutes}
  smoke: {seeds: [0], set: [model.width=0.1]}

claims:
  - {text: Local response normalisation lowers test error., source: section 3.3, metric: test/error, holds: [AlexNet < no LRN], least_budget: short}
  - {text: Overlapping pooling lowers test error., source: section 3.4, metric: test/error, holds: [AlexNet < no overlap], least_budget: short}
  - {text: Dropout slows the fitting of the training set., source: section 4.2, metric: train/error, holds: [AlexNet > no dropout], least_budget: short}
  - {text: Without dropout the net overfits and tests worse., source: section 4.2, metric: test/error, holds: [AlexNet < no dropout], least_budget: paper}
  - {text: Without crops and mirrors it overfits and tests worse., source: section 4.1, metric: test/error, holds: [AlexNet < no augmentation], least_budget: paper}

figures:
  curves:
    caption: Training error (dashed) and test error (bold).
    panels:
      - {kind: curves, title: Architecture, metrics: [train/error, test/error], rows: [AlexNet, no LRN, no overlap]}
      - {kind: curves, title: Regularisation, metrics: [train/error, test/error], rows: [AlexNet, no dropout, no augmentation]}
  kernels:
    caption: After Fig. 3. The first layer's kernels. The upper half feeds one group of the second layer, the lower half the other.
    panels: [{kind: image, metrics: [kernels], rows: [AlexNet]}]
