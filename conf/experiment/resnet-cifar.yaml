title: Does depth hurt plain nets, and do shortcuts cure it?
source: He, Zhang, Ren and Sun, "Deep Residual Learning for Image Recognition" (arXiv 1512.03385), Table 6 and Figs. 1, 6 and 7
about: >-
  A deeper net could always copy a shallower one, so it should never fit its training data worse. The
  paper found that ordinary ("plain") nets do get worse with depth, and that adding each block's input
  to its output (a "shortcut", which makes a ResNet) ends this. The number in a net's name is its layers.

set: [recipe=resnet_cifar, "measure=[responses,gradients]"]
seeds: [0, 1, 2]
columns: [test/error, train/error]
labels: {model.depth: Layers}

# A number after ~ was read off a plot.
rows:
  plain-20:   {set: [model.shortcut=none, model.depth=20],  color: goldenrod, paper: {test/error: ~9.7, train/error: ~1.3, responses/median: ~1.85}}
  plain-32:   {set: [model.shortcut=none, model.depth=32],  color: c,         paper: {test/error: ~10.1, train/error: ~1.4}}
  plain-44:   {set: [model.shortcut=none, model.depth=44],  color: green,     paper: {test/error: ~11.4, train/error: ~2.8}}
  plain-56:   {set: [model.shortcut=none, model.depth=56],  color: red,       paper: {test/error: ~13.3, train/error: ~5.8, responses/median: ~1.6}}
  plain-110:  {set: [model.shortcut=none, model.depth=110], color: black,     note: The paper says only that its error is above 60%.}
  ResNet-20:  {set: [model.shortcut=A, model.depth=20],     color: goldenrod, paper: {test/error: 8.75, train/error: ~0.6, responses/median: ~1.55}}
  ResNet-32:  {set: [model.shortcut=A, model.depth=32],     color: c,         paper: {test/error: 7.51}}
  ResNet-44:  {set: [model.shortcut=A, model.depth=44],     color: green,     paper: {test/error: 7.17}}
  ResNet-56:  {set: [model.shortcut=A, model.depth=56],     color: red,       paper: {test/error: 6.97, responses/median: ~1.1}}
  ResNet-110: {set: [model.shortcut=A, model.depth=110],    color: black,     paper: {test/error: 6.61, responses/median: ~0.9},
               note: "6.61 is the mean of the paper's five runs; its headline 6.43 is the best of them."}

budgets:
  paper: {cost: 4 days}
  short: {cost: 1 hour, rows: &ends [plain-20, plain-56, ResNet-20, ResNet-56]}
  demo:  {cost: 2 minutes, rows: *ends}
  smoke: {rows: *ends, seeds: [0]}

claims:
  - text: "Depth hurts plain nets: with 56 layers they fit the training set worse than with 20, so this is not overfitting."
    source: Fig. 1, left
    metric: train/error
    holds: [plain-56 > plain-20]
  - text: The deeper plain net is also worse on test images.
    source: Fig. 1, right
    metric: test/error
    holds: [plain-56 > plain-20]
  - text: "Shortcuts cure it: they remove most of the training error that the 36 extra layers add."
    source: Fig. 6
    metric: train/error
    holds:
      - ResNet-56 < plain-56
      - ResNet-56 - ResNet-20 < 0.5 * plain-56 - 0.5 * plain-20
  - text: At equal depth and size, the ResNet beats the plain net on test images.
    source: Fig. 6
    metric: test/error
    holds: [ResNet-20 < plain-20, ResNet-56 < plain-56]
    least_budget: short
  - text: A ResNet's layers respond more weakly than a plain net's, so each changes the signal less.
    source: Fig. 7
    metric: responses/median
    holds: [ResNet-20 < plain-20, ResNet-56 < plain-56]
    least_budget: short
  - text: The deeper the ResNet, the weaker each layer's response.
    source: Fig. 7
    metric: responses/median
    holds: [ResNet-56 < ResNet-20, ResNet-110 < ResNet-56]
    least_budget: paper
  - text: With shortcuts, deeper is better, up to 110 layers.
    source: Table 6
    metric: test/error
    holds: [ResNet-56 < ResNet-20, ResNet-110 < ResNet-56]
    least_budget: paper
  - text: The five ResNets reach the test errors that the paper prints.
    source: Table 6
    metric: test/error
    matches: [ResNet-20, ResNet-32, ResNet-44, ResNet-56, ResNet-110]
    tolerance: 0.6

figures:
  fig6:
    caption: After Fig. 6. Plain nets (left) and ResNets (right). Dashed lines are training error, bold lines test error.
    panels:
      - {kind: curves, title: Plain nets, metrics: [train/error, test/error], rows: &plain [plain-20, plain-32, plain-44, plain-56, plain-110]}
      - {kind: curves, title: ResNets, metrics: [train/error, test/error], rows: &residual [ResNet-20, ResNet-32, ResNet-44, ResNet-56, ResNet-110]}
  fig1:
    caption: After Fig. 1. Training error (left) and test error (right) of two plain nets.
    panels:
      - {kind: curves, metrics: [train/error], rows: [plain-20, plain-56]}
      - {kind: curves, metrics: [test/error], rows: [plain-20, plain-56]}
  table6:
    caption: Table 6 as a plot. Final test error against depth; hollow marks are the paper's.
    panels:
      - {kind: points, x: model.depth, metrics: [test/error], lines: {plain: *plain, ResNet: *residual}}
  fig7:
    caption: >-
      After Fig. 7. The standard deviation of each 3×3 layer's output, after batch norm and before the
      ReLU or the sum, in the net's order (left) and sorted (right).
    panels:
      - {kind: layers, metrics: [responses], rows: &seventh [plain-20, plain-56, ResNet-20, ResNet-56, ResNet-110], dashed: *plain}
      - {kind: layers, metrics: [responses], rows: *seventh, dashed: *plain, sorted: true}
