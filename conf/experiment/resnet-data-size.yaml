title: Do shortcuts help at every size of training set?
source: An extension of He, Zhang, Ren and Sun, "Deep Residual Learning for Image Recognition" (arXiv 1512.03385), section 4.2
about: >-
  The paper argues that deep plain nets suffer from an optimisation problem, not from overfitting. If so,
  more data should not close their gap to ResNets. This trains both kinds, with 32 layers, on nested,
  class-balanced subsets. The percentage in a name is the share of the training set.
departure: >-
  The paper trains on the whole set only, so the claims here follow from its argument and are not its own.
  Every size gets the same number of steps, and each seed draws its own subsets.
paper: ResNet
ours: true

set: [recipe=resnet_cifar, model.depth=32]
seeds: [0, 1, 2]
columns: [test/error, train/error]

rows:
  plain 4%:    {set: [model.shortcut=none, data.train_size=0.04], color: C0}
  plain 20%:   {set: [model.shortcut=none, data.train_size=0.2], color: C1}
  plain 100%:  {set: [model.shortcut=none, data.train_size=null], color: C2, paper: {test/error: ~10.1, train/error: ~1.4}}
  ResNet 4%:   {set: [model.shortcut=A, data.train_size=0.04], color: C0}
  ResNet 20%:  {set: [model.shortcut=A, data.train_size=0.2], color: C1}
  ResNet 100%: {set: [model.shortcut=A, data.train_size=null], color: C2, paper: {test/error: 7.51}}

budgets:
  paper: {cost: 2 days}
  short: {cost: 70 minutes}
  demo:  {cost: 2 minutes}
  smoke: {seeds: [0], rows: [plain 4%, plain 100%, ResNet 4%, ResNet 100%]}

claims:
  - text: ResNet-32's test error falls as its training set grows.
    metric: test/error
    holds: [ResNet 20% < ResNet 4%, ResNet 100% < ResNet 20%]
  - text: With all the training images, the plain net still fits them worse than the ResNet.
    metric: train/error
    holds: [plain 100% > ResNet 100%]
  - text: The ResNet has a lower test error than the plain net at every size of training set.
    answer: "Yes: with shortcuts the test error is {ResNet 4%}% against {plain 4%}% on the smallest set, and {ResNet 100%}% against {plain 100%}% on all of it."
    metric: test/error
    holds: [ResNet 4% < plain 4%, ResNet 20% < plain 20%, ResNet 100% < plain 100%]

figures:
  sizes:
    caption: Final test error and training error against the size of the training set.
    panels:
      - kind: points
        x: train_examples
        metrics: [test/error]
        lines: &lines
          plain: &plain [plain 4%, plain 20%, plain 100%]
          ResNet: &residual [ResNet 4%, ResNet 20%, ResNet 100%]
      - {kind: points, x: train_examples, metrics: [train/error], lines: *lines}
  curves:
    caption: Training and test error during training.
    panels:
      - {kind: curves, title: Plain nets, metrics: [train/error, test/error], rows: *plain}
      - {kind: curves, title: ResNets, metrics: [train/error, test/error], rows: *residual}
