title: Does depth hurt plain nets, and do shortcuts cure it?
source: He, Zhang, Ren and Sun, "Deep Residual Learning for Image Recognition" (arXiv 1512.03385), Table 6 and Figs. 1, 6 and 7
about: >-
  A deeper net could always copy a shallower one, so it should never fit its training data worse. The
  paper found that ordinary ("plain") nets do get worse with depth, and that adding each block's input
  to its output (a "shortcut", which makes a ResNet) ends this. The number in a net's name is its layers.
paper: ResNet

set: [recipe=resnet_cifar, "measure=[responses,gradients]"]
seeds: [0, 1, 2]
columns: [test/error, train/error]
labels: {model.depth: Layers}

# A number after ~ was read off a plot.
rows:
  plain-20:   {set: [model.shortcut=none, model.depth=20],  color: blue,      paper: {test/error: ~9.7, train/error: ~1.3, responses/median: ~1.85}}
  plain-32:   {set: [model.shortcut=none, model.depth=32],  color: sky,       paper: {test/error: ~10.1, train/error: ~1.4}}
  plain-44:   {set: [model.shortcut=none, model.depth=44],  color: green,     paper: {test/error: ~11.4, train/error: ~2.8}}
  plain-56:   {set: [model.shortcut=none, model.depth=56],  color: red,       paper: {test/error: ~13.3, train/error: ~5.8, responses/median: ~1.6}}
  plain-110:  {set: [model.shortcut=none, model.depth=110], color: black,     note: The paper says only that its error is above 60%.}
  ResNet-20:  {set: [model.shortcut=A, model.depth=20],     color: blue,      paper: {test/error: 8.75, train/error: ~0.6, responses/median: ~1.55}}
  ResNet-32:  {set: [model.shortcut=A, model.depth=32],     color: sky,       paper: {test/error: 7.51}}
  ResNet-44:  {set: [model.shortcut=A, model.depth=44],     color: green,     paper: {test/error: 7.17}}
  ResNet-56:  {set: [model.shortcut=A, model.depth=56],     color: red,       paper: {test/error: 6.97, responses/median: ~1.1}}
  ResNet-110: {set: [model.shortcut=A, model.depth=110],    color: black,     paper: {test/error: 6.61, responses/median: ~0.9},
               note: "6.61 is the mean of the paper's five runs; its headline 6.43 is the best of them."}

budgets:
  paper: {cost: 4 days}
  short:
    cost: 1 hour
    rows: &ends [plain-20, plain-56, ResNet-20, ResNet-56]
    departure: &early >-
      A run this short shows early training only. There a deep ResNet need not be ahead of a shallow one, as it is at
      the end of the paper's schedule, and the layers' responses are still near their initial value of 1.
  demo:  {cost: 2 minutes, rows: *ends, departure: *early}
  smoke: {rows: *ends, seeds: [0]}

claims:
  - text: A plain net with 56 layers fits the training set worse than one with 20, so its fault is not overfitting.
    answer: "Depth hurts plain nets: with 56 layers, {plain-56}% of the training images stay wrong, and with 20 only {plain-20}%."
    source: Fig. 1, left
    metric: train/error
    holds: [plain-56 > plain-20]
  - text: A plain net with 56 layers is worse on test images than one with 20.
    source: Fig. 1, right
    metric: test/error
    holds: [plain-56 > plain-20]
  - text: Shortcuts remove most of the training error that 36 further layers add to a plain net.
    answer: Shortcuts bring the deeper net's training error down to {ResNet-56}%, beside {ResNet-20}% for a ResNet with 20 layers.
    source: Fig. 6
    metric: train/error
    holds:
      - ResNet-56 < plain-56
      - ResNet-56 - ResNet-20 < 0.5 * plain-56 - 0.5 * plain-20
  - text: At equal depth and size, a ResNet beats a plain net on test images.
    source: Fig. 6
    metric: test/error
    holds: [ResNet-20 < plain-20, ResNet-56 < plain-56]
    least_budget: short
  - text: A trained ResNet's layers respond more weakly than a plain net's, so each changes the signal less.
    source: Fig. 7
    metric: responses/median
    holds: [ResNet-20 < plain-20, ResNet-56 < plain-56]
    least_budget: paper
    revised: This claim was first judged at the short budget too, and was inconclusive there. Responses need far longer to form.
  - text: The deeper a trained ResNet is, the more weakly each of its layers responds.
    source: Fig. 7
    metric: responses/median
    holds: [ResNet-56 < ResNet-20, ResNet-110 < ResNet-56]
    least_budget: paper
  - text: A ResNet's test error falls as it grows from 20 layers to 56, and to 110.
    source: Table 6
    metric: test/error
    holds: [ResNet-56 < ResNet-20, ResNet-110 < ResNet-56]
    least_budget: paper
  - text: The ResNets of 20 to 110 layers reach the test errors that the paper prints.
    source: Table 6
    metric: test/error
    matches: [ResNet-20, ResNet-32, ResNet-44, ResNet-56, ResNet-110]
    tolerance: 0.6

figures:
  fig6:
    caption: After Fig. 6. Training and test error of plain nets and of ResNets, by depth.
    panels:
      - {kind: curves, title: Plain nets, metrics: [train/error, test/error], rows: &plain [plain-20, plain-32, plain-44, plain-56, plain-110]}
      - {kind: curves, title: ResNets, metrics: [train/error, test/error], rows: &residual [ResNet-20, ResNet-32, ResNet-44, ResNet-56, ResNet-110]}
  fig1:
    caption: After Fig. 1. Training and test error of two plain nets.
    panels:
      - {kind: curves, metrics: [train/error], rows: [plain-20, plain-56]}
      - {kind: curves, metrics: [test/error], rows: [plain-20, plain-56]}
  table6:
    caption: Table 6 as a plot. Final test error against depth.
    panels:
      - {kind: points, x: model.depth, metrics: [test/error], lines: {plain: *plain, ResNet: *residual}}
  fig7:
    caption: >-
      After Fig. 7. The standard deviation of each 3×3 layer's output, after batch norm and before the ReLU or the sum,
      in the net's order and sorted. The paper's curves are read from its figure.
    columns: 2
    panels:
      - kind: layers
        title: Plain nets
        metrics: [responses]
        rows: &plain7 [plain-20, plain-56]
        reference: &plain_responses
          plain-20: [2.07, 2.02, 1.88, 1.79, 1.85, 2.0, 2.1, 1.67, 1.84, 1.9, 1.86, 1.86, 1.82, 1.6, 1.69, 1.61, 1.47,
            1.29, 2.32]
          plain-56: [3.03, 2.37, 2.2, 2.01, 1.81, 1.73, 1.73, 1.83, 1.67, 1.71, 1.7, 1.68, 1.65, 1.86, 1.82, 1.86, 1.97,
            2.12, 2.29, 1.91, 2.2, 2.15, 2.23, 2.01, 1.85, 1.66, 1.54, 1.34, 1.2, 1.08, 1.08, 1.04, 1.02, 1.02, 1.05,
            1.08, 1.15, 1.13, 1.19, 1.2, 1.19, 1.11, 1.08, 1.04, 1.01, 1.0, 0.99, 0.99, 0.99, 1.0, 1.0, 1.03, 1.06,
            1.09, 1.67]
      - kind: layers
        title: ResNets
        metrics: [responses]
        rows: &residual7 [ResNet-20, ResNet-56, ResNet-110]
        reference: &residual_responses
          ResNet-20: [1.71, 1.82, 1.22, 1.75, 1.17, 2.12, 1.55, 1.74, 1.44, 1.51, 1.19, 1.54, 1.23, 1.6, 2.06, 1.46,
            1.84, 1.43, 2.5]
          ResNet-56: [2.98, 1.29, 0.89, 1.34, 0.95, 1.2, 0.74, 1.07, 0.73, 1.07, 0.65, 1.12, 0.89, 1.09, 1.07, 1.22,
            1.19, 1.26, 1.34, 1.22, 1.05, 1.01, 0.87, 1.01, 0.83, 0.94, 0.75, 0.91, 0.71, 1.04, 0.91, 1.1, 1.0, 1.19,
            1.49, 1.29, 2.02, 1.26, 1.61, 1.16, 1.46, 1.17, 1.4, 0.98, 1.22, 1.02, 1.24, 0.87, 1.08, 0.84, 1.04, 0.93,
            1.15, 1.01, 1.53]
          ResNet-110: [3.41, 1.35, 1.3, 1.13, 0.97, 1.14, 0.93, 1.06, 0.7, 0.98, 0.65, 1.02, 0.83, 0.92, 0.7, 1.09,
            0.73, 1.17, 0.94, 1.0, 0.88, 1.06, 0.78, 1.0, 0.78, 0.94, 0.79, 1.03, 0.89, 1.06, 1.06, 1.19, 1.27, 1.17,
            1.27, 1.3, 2.03, 1.41, 1.85, 1.07, 0.96, 1.02, 0.92, 0.94, 0.86, 0.97, 0.91, 0.97, 0.9, 1.02, 0.98, 0.87,
            0.84, 0.88, 0.79, 0.83, 0.79, 0.85, 0.83, 0.98, 0.97, 0.91, 0.87, 0.88, 0.85, 0.9, 0.84, 0.86, 0.98, 0.88,
            0.77, 0.88, 0.89, 1.05, 1.23, 0.83, 1.15, 0.83, 1.0, 0.81, 0.99, 0.79, 0.96, 0.78, 0.87, 0.78, 0.88, 0.78,
            0.82, 0.76, 0.87, 0.79, 0.88, 0.79, 0.94, 0.79, 0.88, 0.81, 0.88, 0.83, 0.96, 0.85, 1.01, 0.89, 1.09, 0.91,
            1.05, 1.13, 1.68]
      - {kind: layers, title: "Plain nets, sorted", metrics: [responses], rows: *plain7, reference: *plain_responses, sorted: true}
      - {kind: layers, title: "ResNets, sorted", metrics: [responses], rows: *residual7, reference: *residual_responses, sorted: true}
