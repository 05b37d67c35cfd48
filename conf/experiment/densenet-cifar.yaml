title: Does connecting every layer to every other pay on CIFAR-10?
paper: DenseNet
source: Huang, Liu, van der Maaten and Weinberger, "Densely Connected Convolutional Networks" (arXiv 1608.06993), Table 2 and Figs. 4 and 5
about: >-
  In a DenseNet each layer reads all earlier outputs of its block and adds k channels. L is the depth. "BC" nets narrow
  those inputs with 1×1 layers. A "bare" row has dropout in place of augmentation: the paper's C10, where the others are its C10+.

set: ["measure=[reuse]"]
columns: [test/error, train/error]

rows:
  L40 k12:          {set: [recipe=densenet_cifar, model.depth=40, model.growth=12, model.bottleneck=false, model.compression=1], paper: {test/error: 5.24}}
  L100 k12:         {set: [recipe=densenet_cifar, model.depth=100, model.growth=12, model.bottleneck=false, model.compression=1], paper: {test/error: 4.10}}
  L100 k24:         {set: [recipe=densenet_cifar, model.depth=100, model.growth=24, model.bottleneck=false, model.compression=1], paper: {test/error: 3.74}}
  BC L100 k12:      {set: [recipe=densenet_cifar, model.depth=100, model.growth=12, model.bottleneck=true, model.compression=0.5], paper: {test/error: 4.51}}
  BC L250 k24:      {set: [recipe=densenet_cifar, model.depth=250, model.growth=24, model.bottleneck=true, model.compression=0.5], paper: {test/error: 3.62}}
  BC L190 k40:      {set: [recipe=densenet_cifar, model.depth=190, model.growth=40, model.bottleneck=true, model.compression=0.5], paper: {test/error: 3.46}}
  L40 k12 bare:     {set: [recipe=densenet_cifar_unaugmented, model.depth=40, model.growth=12, model.bottleneck=false, model.compression=1], paper: {test/error: 7.00}}
  L100 k12 bare:    {set: [recipe=densenet_cifar_unaugmented, model.depth=100, model.growth=12, model.bottleneck=false, model.compression=1], paper: {test/error: 5.77}}
  L100 k24 bare:    {set: [recipe=densenet_cifar_unaugmented, model.depth=100, model.growth=24, model.bottleneck=false, model.compression=1], paper: {test/error: 5.83}}
  BC L100 k12 bare: {set: [recipe=densenet_cifar_unaugmented, model.depth=100, model.growth=12, model.bottleneck=true, model.compression=0.5], paper: {test/error: 5.92}}
  BC L250 k24 bare: {set: [recipe=densenet_cifar_unaugmented, model.depth=250, model.growth=24, model.bottleneck=true, model.compression=0.5], paper: {test/error: 5.19}}

budgets:
  paper: {cost: 8 months}
  short: {cost: 1 hour, rows: [L40 k12, BC L100 k12]}
  demo:  {instead: densenet-reuse}
  smoke: {seeds: [0], rows: [L40 k12, L40 k12 bare]}

claims:
  - {text: Error falls as the nets get deeper and wider., source: Table 2, metric: test/error, holds: [L100 k12 < L40 k12, L100 k24 < L100 k12], least_budget: paper}
  - {text: "The BC net beats the basic one, with fewer parameters.", source: Fig. 4, metric: test/error, holds: [BC L100 k12 < L40 k12], least_budget: paper}
  - {text: Layers put less weight on a transition's output than on the layers of their own block., source: Fig. 5, metric: reuse/input_over_layers, holds: [L40 k12 < 1], least_budget: paper}
  - {text: The classifier leans on the last block's later layers., source: Fig. 5, metric: reuse/late_over_early, holds: [L40 k12 > 1], least_budget: paper}
  - text: With augmentation, the nets reach the errors that the paper prints.
    source: Table 2
    metric: test/error
    matches: [L40 k12, L100 k12, L100 k24, BC L100 k12, BC L250 k24, BC L190 k40]
    tolerance: 0.5
  - text: Without augmentation, the nets reach the errors that the paper prints.
    source: Table 2
    metric: test/error
    matches: [L40 k12 bare, L100 k12 bare, L100 k24 bare, BC L100 k12 bare, BC L250 k24 bare]
    tolerance: 0.6

figures:
  fig5:
    caption: >-
      After Fig. 5. How much each layer of L40 k12 draws on each source, as a share of its strongest. Source 0 is the
      block's input, and the last column is the transition or the classifier.
    panels:
      - {kind: heat, title: Block 1, metrics: [reuse/block1], rows: [L40 k12], x: Target layer, y: Source}
      - {kind: heat, title: Block 2, metrics: [reuse/block2], rows: [L40 k12], x: Target layer}
      - {kind: heat, title: Block 3, metrics: [reuse/block3], rows: [L40 k12], x: Target layer}
  fig4:
    caption: After Fig. 4. Test error against parameters; hollow marks are the paper's.
    panels:
      - {kind: points, x: params, metrics: [test/error], lines: {DenseNet: [L40 k12, L100 k12, L100 k24], BC: [BC L100 k12, BC L250 k24, BC L190 k40]}}
