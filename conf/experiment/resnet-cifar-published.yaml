title: Are deeper ResNets better on CIFAR-10, in nets that others have trained?
source: He, Zhang, Ren and Sun, "Deep Residual Learning for Image Recognition" (arXiv 1512.03385), Table 6 and Fig. 7
about: >-
  Training the paper's ResNets to the end takes days on a CPU. This tests four finished ones instead, from Yerlan Idelbayev's
  akamaster/pytorch_resnet_cifar10, and measures how strongly each of their layers responds. The number in a net's name is its layers.
departure: >-
  These nets' errors are printed in that repository, and were known when the claims were written. It also gives 6.32% for 110 layers and
  6.18% for 1,202, the opposite of the paper's order. Those two are not tested here. Its recipe decays batch norm's scales, which about
  halves every response, so only their order can be held against Fig. 7.
paper: ResNet

set: [recipe=published, batch_size=128, "measure=[responses]"]
seeds: [0]
columns: [test/error, responses/median]

rows:
  ResNet-20: {set: ["weights=akamaster:resnet20"], color: blue,      paper: {test/error: 8.75, responses/median: ~1.55}}
  ResNet-32: {set: ["weights=akamaster:resnet32"], color: sky,       paper: {test/error: 7.51}}
  ResNet-44: {set: ["weights=akamaster:resnet44"], color: green,     paper: {test/error: 7.17}}
  ResNet-56: {set: ["weights=akamaster:resnet56"], color: red,       paper: {test/error: 6.97, responses/median: ~1.1}}

budgets:
  paper: {cost: 1 minute}
  short: {cost: 1 minute}
  demo:  {cost: 1 minute}
  smoke: {rows: [ResNet-20, ResNet-56], set: [data.test_size=8]}

claims:
  - text: A ResNet with 56 layers has a lower test error than one with 20.
    answer: "Yes: the test error falls from {ResNet-20}% with 20 layers to {ResNet-56}% with 56."
    source: Table 6
    metric: test/error
    holds: [ResNet-56 < ResNet-20]
  - text: A ResNet's test error falls at each step, from 20 layers to 32, 44 and 56.
    source: Table 6
    metric: test/error
    holds: [ResNet-32 < ResNet-20, ResNet-44 < ResNet-32, ResNet-56 < ResNet-44]
  - text: The layers of ResNet-56 respond more weakly than those of ResNet-20.
    answer: Each of the deeper net's layers changes the signal less.
    source: Fig. 7
    metric: responses/mean
    over: layers
    dependent: true
    holds: [ResNet-56 < ResNet-20]

figures:
  table6:
    caption: Table 6 as a plot. Test error against depth.
    panels: [{kind: points, x: depth, metrics: [test/error], lines: {ResNet: &all [ResNet-20, ResNet-32, ResNet-44, ResNet-56]}}]
  fig7:
    caption: After Fig. 7, bottom. The standard deviation of each 3×3 layer's output, after batch norm and before the ReLU or the sum.
    panels: [{kind: layers, metrics: [responses], rows: *all, sorted: true}]
