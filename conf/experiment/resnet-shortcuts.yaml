title: Does the kind of shortcut matter?
source: He, Zhang, Ren and Sun, "Deep Residual Learning for Image Recognition" (arXiv 1512.03385), Table 3
about: >-
  A shortcut can pass its input on unchanged and pad new channels with zeros (A), use a learned 1×1
  projection where the shape changes (B), or use one in every block (C). The paper found A, B and C
  better in that order, by little next to their lead over a plain net with no shortcuts.
departure: >-
  Adapted to smaller data. The paper compares the options with 34 layers on ImageNet, where top-1 error is
  28.54% plain, 25.03% with A, 24.52% with B and 24.19% with C. Here they have 32 layers and the CIFAR-10 recipe.
paper: ResNet

set: [recipe=resnet_cifar, model.depth=32]
seeds: [0, 1, 2]
columns: [test/error, train/error]

rows:
  plain-32:    {set: [model.shortcut=none], color: grey, paper: {test/error: ~10.1, train/error: ~1.4}}
  ResNet-32 A: {set: [model.shortcut=A], color: C0, paper: {test/error: 7.51}}
  ResNet-32 B: {set: [model.shortcut=B], color: C1}
  ResNet-32 C: {set: [model.shortcut=C], color: C2}

budgets:
  paper: {cost: 1 day}
  short: {cost: 50 minutes}
  demo:  {cost: 2 minutes}
  smoke: {seeds: [0]}

claims:
  - text: Each of the three kinds of shortcut gives a lower test error than a plain net.
    answer: "Any shortcut beats none: the test error is {plain-32}% in the plain net, {ResNet-32 A}% with A, {ResNet-32 B}% with B and {ResNet-32 C}% with C."
    scaled_down: true
    source: Table 3
    metric: test/error
    holds: [ResNet-32 A < plain-32, ResNet-32 B < plain-32, ResNet-32 C < plain-32]
  - text: Projections where the shape changes (B) give a lower test error than zero padding (A), and projections everywhere (C) a lower one still.
    ours: true  # the paper finds this order on ImageNet, by a few tenths of a point, and does not claim it for CIFAR-10
    source: After Table 3
    metric: test/error
    holds: [ResNet-32 B < ResNet-32 A, ResNet-32 C < ResNet-32 B]
    least_budget: paper
  - text: "Projections are not essential: they gain less over identity shortcuts than those gain over a plain net."
    answer: Projections gain less than the shortcut itself does.
    scaled_down: true
    source: Section 4.1
    metric: test/error
    holds:
      - ResNet-32 A - ResNet-32 B < plain-32 - ResNet-32 A
      - ResNet-32 A - ResNet-32 C < plain-32 - ResNet-32 A
  - text: ResNet-32 with option A reaches the test error that the paper prints for CIFAR-10.
    source: Table 6
    metric: test/error
    matches: [ResNet-32 A]
    tolerance: 0.6

figures:
  curves:
    caption: Training and test error with each kind of shortcut.
    panels:
      - {kind: curves, metrics: [train/error], rows: &all [plain-32, ResNet-32 A, ResNet-32 B, ResNet-32 C]}
      - {kind: curves, metrics: [test/error], rows: *all}
