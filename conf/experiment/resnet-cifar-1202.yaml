title: Can a net with 1,202 layers be trained, and is it any better?
source: He, Zhang, Ren and Sun, "Deep Residual Learning for Image Recognition" (arXiv 1512.03385), Table 6 and Fig. 6, right
about: >-
  The paper pushed its ResNet to 1,202 layers. That net fitted the training set as well as the one with
  110 layers, yet did worse on test images, which the authors put down to overfitting.
paper: ResNet

set: [recipe=resnet_cifar]
seeds: [0, 1, 2]
columns: [test/error, train/error]

rows:
  ResNet-110:  {set: [model.depth=110], color: black, paper: {test/error: 6.61},
                note: "6.61 is the mean of the paper's five runs; its headline 6.43 is the best of them."}
  ResNet-1202: {set: [model.depth=1202], color: m, paper: {test/error: 7.93}}

budgets:
  paper: {cost: 2 weeks}
  short:
    cost: 40 minutes
    set: [steps=400, batch_size=32, optimizer.lr=0.025, data.test_size=1000]
    departure: >-
      To fit a laptop, this experiment cuts the short budget to 400 steps of 32 images, at a quarter of
      the rate, and tests on the first 1,000 images.
  demo:  {instead: resnet-cifar}
  smoke: {seeds: [0], set: [steps=2, batch_size=4, data.test_size=8]}

claims:
  - text: "ResNet-1202 has no trouble optimising: its training error ends under 0.1%."
    answer: "It can be trained: ResNet-1202 ends with a training error of {ResNet-1202}%."
    source: Section 4.2
    metric: train/error
    holds: [ResNet-1202 < 0.1]
    least_budget: paper
  - text: ResNet-1202 fits the training set as well as ResNet-110, to within a quarter of a point.
    source: Fig. 6, right
    metric: train/error
    holds: [ResNet-1202 < ResNet-110 + 0.25]
    least_budget: paper
  - text: ResNet-1202 is worse on test images than ResNet-110.
    answer: It is worse on test images than ResNet-110, with {ResNet-1202}% against {ResNet-110}%.
    source: Table 6
    metric: test/error
    holds: [ResNet-1202 > ResNet-110]
    least_budget: paper
  - text: ResNet-110 and ResNet-1202 reach the test errors that the paper prints.
    source: Table 6
    metric: test/error
    matches: [ResNet-110, ResNet-1202]
    tolerance: 0.6

figures:
  fig6:
    caption: After Fig. 6, right. Training and test error during training.
    panels:
      - {kind: curves, metrics: [train/error, test/error], rows: [ResNet-110, ResNet-1202]}
