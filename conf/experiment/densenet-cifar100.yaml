title: Do DenseNets keep gaining from size on CIFAR-100, with a tenth of the images for each class?
paper: DenseNet
source: Huang, Liu, van der Maaten and Weinberger, "Densely Connected Convolutional Networks" (arXiv 1608.06993), Table 2
about: >-
  In a DenseNet each layer reads all earlier outputs of its block and adds k channels. L is the depth. "BC" nets narrow
  those inputs with 1×1 layers. A "bare" row has dropout in place of augmentation: the paper's C100, where the others are its C100+.

set: [data=cifar100]
columns: [test/error, train/error]

rows:
  L40 k12:          {set: [recipe=densenet_cifar, model.depth=40, model.growth=12, model.bottleneck=false, model.compression=1], paper: {test/error: 24.42}}
  L100 k12:         {set: [recipe=densenet_cifar, model.depth=100, model.growth=12, model.bottleneck=false, model.compression=1], paper: {test/error: 20.20}}
  L100 k24:         {set: [recipe=densenet_cifar, model.depth=100, model.growth=24, model.bottleneck=false, model.compression=1], paper: {test/error: 19.25}}
  BC L100 k12:      {set: [recipe=densenet_cifar, model.depth=100, model.growth=12, model.bottleneck=true, model.compression=0.5], paper: {test/error: 22.27}}
  BC L250 k24:      {set: [recipe=densenet_cifar, model.depth=250, model.growth=24, model.bottleneck=true, model.compression=0.5], paper: {test/error: 17.60}}
  BC L190 k40:      {set: [recipe=densenet_cifar, model.depth=190, model.growth=40, model.bottleneck=true, model.compression=0.5], paper: {test/error: 17.18}}
  L40 k12 bare:     {set: [recipe=densenet_cifar_unaugmented, model.depth=40, model.growth=12, model.bottleneck=false, model.compression=1], paper: {test/error: 27.55}}
  L100 k12 bare:    {set: [recipe=densenet_cifar_unaugmented, model.depth=100, model.growth=12, model.bottleneck=false, model.compression=1], paper: {test/error: 23.79}}
  L100 k24 bare:    {set: [recipe=densenet_cifar_unaugmented, model.depth=100, model.growth=24, model.bottleneck=false, model.compression=1], paper: {test/error: 23.42}}
  BC L100 k12 bare: {set: [recipe=densenet_cifar_unaugmented, model.depth=100, model.growth=12, model.bottleneck=true, model.compression=0.5], paper: {test/error: 24.15}}
  BC L250 k24 bare: {set: [recipe=densenet_cifar_unaugmented, model.depth=250, model.growth=24, model.bottleneck=true, model.compression=0.5], paper: {test/error: 19.64}}

budgets:
  paper: {cost: 8 months}
  short: {cost: 1 hour, rows: [L40 k12, BC L100 k12]}
  demo:  {instead: densenet-reuse}
  smoke: {seeds: [0], rows: [L40 k12], set: [data=digits]}

# The tolerances are twice CIFAR-10's, as is the sampling error of 10,000 test images at these error rates.
claims:
  - {text: "On CIFAR-100, a DenseNet's error falls as it gets deeper and wider.", source: Table 2, metric: test/error, holds: [L100 k12 < L40 k12, L100 k24 < L100 k12], least_budget: paper}
  - {text: "On CIFAR-100, the BC net beats the basic one, with fewer parameters.", source: Table 2, metric: test/error, holds: [BC L100 k12 < L40 k12], least_budget: paper}
  - text: With augmentation, the nets reach the CIFAR-100 errors that the paper prints.
    source: Table 2
    metric: test/error
    matches: [L40 k12, L100 k12, L100 k24, BC L100 k12, BC L250 k24, BC L190 k40]
    tolerance: 1.0
  - text: Without augmentation, the nets reach the CIFAR-100 errors that the paper prints.
    source: Table 2
    metric: test/error
    matches: [L40 k12 bare, L100 k12 bare, L100 k24 bare, BC L100 k12 bare, BC L250 k24 bare]
    tolerance: 1.2

figures:
  size:
    caption: Table 2's C100+ column. Test error against parameters; hollow marks are the paper's.
    panels:
      - {kind: points, x: params, metrics: [test/error], lines: {DenseNet: [L40 k12, L100 k12, L100 k24], BC: [BC L100 k12, BC L250 k24, BC L190 k40]}}
