title: Does reusing features let a DenseNet match a ResNet with a third of the parameters?
source: Huang, Liu, van der Maaten and Weinberger, "Densely Connected Convolutional Networks" (arXiv 1608.06993), section 5 and Figs. 4 and 5
about: >-
  In a DenseNet each layer reads the outputs of all earlier layers of its block, so nothing has to be learned twice and each layer
  can be narrow. "BC" nets also thin those inputs out with 1×1 layers. The paper finds that they need a third of a ResNet's
  parameters for the same error, and reads from a basic DenseNet's weights which earlier layers each layer uses.
departure: >-
  The paper's nets have 40 layers or more, and its ResNets are the later pre-activation ones. These are smaller, and the ResNet is the
  original, trained by DenseNet's recipe. The paper compares by eye, so the margin of one point is ours.
paper: DenseNet
scaled_down: true
revised: >-
  A first demo, with three seeds, left all three claims on trained nets inconclusive. The demo now has six other seeds, and leaves
  Fig. 5 to longer runs: in 300 steps the weights had hardly moved from their start.

set: [recipe=densenet_cifar]
columns: [test/error, train/error, params, multiply_adds, reuse/input_over_layers, reuse/late_over_early]

rows:
  DenseNet-BC-28: {set: [model=densenet, model.depth=28, model.growth=11], color: blue}
  ResNet-20:      {set: [model=cifar_resnet, model.depth=20], color: orange}
  DenseNet-19:    {set: [model=densenet, model.depth=19, model.growth=12, model.bottleneck=false, model.compression=1, "measure=[reuse]"], color: green}

budgets:
  paper: {cost: 1 day}
  short:
    cost: 40 minutes
    set: [epochs=15, schedule.ramp=0.05, image_size=16, augment.pad=2]
    departure: The images are shrunk to 16 pixels, and shifted by up to 2.
  demo:  {cost: 1 minute, rows: &both [DenseNet-BC-28, ResNet-20], seeds: [3, 4, 5, 6, 7, 8], set: [steps=300, schedule.ramp=0.1]}
  smoke: {seeds: [0]}

claims:
  - text: DenseNet-BC-28 has under a third of ResNet-20's parameters.
    answer: The DenseNet has {DenseNet-BC-28} parameters, and the ResNet {ResNet-20}.
    ours: true
    metric: params
    holds: [3 * DenseNet-BC-28 < ResNet-20]
    counted: true
  - text: A DenseNet-BC comes within a point of the test error of a ResNet with three times its parameters.
    answer: "Yet it is no more than a point behind on test images: {DenseNet-BC-28}% wrong, against {ResNet-20}%."
    source: Fig. 4, middle
    metric: test/error
    holds: [DenseNet-BC-28 < ResNet-20 + 1]
  - text: A basic DenseNet's layers put less weight on a transition's output than on the earlier layers of their own block.
    source: Fig. 5
    metric: reuse/input_over_layers
    holds: [DenseNet-19 < 1]
    least_budget: short
  - text: A basic DenseNet's classifier puts more weight on the last block's later layers than on its earlier ones.
    source: Fig. 5
    metric: reuse/late_over_early
    holds: [DenseNet-19 > 1]
    least_budget: short

figures:
  efficiency:
    caption: After Fig. 4. The nets' parameters, and their test error during training.
    panels:
      - {kind: bars, metrics: [params], rows: *both}
      - {kind: curves, metrics: [test/error], rows: *both, y_max: 50}
  fig5:
    caption: >-
      After Fig. 5. How much each layer of DenseNet-19 draws on each source, as a share of its strongest. Source 0 is the
      block's input, and the last column is the transition or the classifier.
    panels:
      - {kind: heat, title: Block 1, metrics: [reuse/block1], rows: [DenseNet-19], x: Target layer, y: Source layer}
      - {kind: heat, title: Block 2, metrics: [reuse/block2], rows: [DenseNet-19], x: Target layer, y: Source layer}
      - {kind: heat, title: Block 3, metrics: [reuse/block3], rows: [DenseNet-19], x: Target layer, y: Source layer}
