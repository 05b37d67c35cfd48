title: Do deep plain nets fail because their gradients vanish?
source: He, Zhang, Ren and Sun, "Deep Residual Learning for Image Recognition" (arXiv 1512.03385), section 4.1
about: >-
  It is often said that ResNets were made to stop gradients from vanishing. The paper says otherwise: its plain nets have batch norm,
  and the deep ones train badly although their gradients are healthy. This measures the gradient at every layer of those nets.
  The experiment sigmoid-gradients shows a net whose gradients do vanish.
departure: >-
  The paper shows no gradient norms and gives no threshold. Here a layer's gradient counts as vanished below 1% of the last layer's.
  It is measured in fp32 on one batch of training images.
paper: ResNet
revised: >-
  An earlier design also judged nets without batch norm, and absolute gradient norms, with one "contradicted" among those verdicts.
  They were withdrawn: the paper claims nothing of such nets, and their norms depend on the scale of the pixels.

set: [recipe=resnet_cifar, "measure=[responses,gradients]"]  # as in resnet-cifar, whose records therefore serve here too
columns: [initial_gradients/first, initial_gradients/weakest, gradients/weakest, train/error]

rows:
  plain-20:  {set: [model.shortcut=none, model.depth=20], color: sky, paper: {train/error: ~1.3}}
  plain-56:  {set: [model.shortcut=none, model.depth=56], color: red, paper: {train/error: ~5.8}}
  ResNet-56: {set: [model.shortcut=A, model.depth=56], color: black}

budgets:
  paper: {cost: 1 day}
  short: {cost: 50 minutes}
  demo:  {cost: 1 minute}
  smoke: {seeds: [0]}

claims:
  - text: No layer of the 56-layer plain net starts with a vanished gradient.
    answer: "No: in the 56-layer plain net, even the weakest layer starts with {plain-56} times the last layer's gradient."
    source: Section 4.1
    metric: initial_gradients/weakest
    holds: [plain-56 > 0.01]
  - text: No layer of the 56-layer plain net has a vanished gradient at the end of training.
    source: Section 4.1
    metric: gradients/weakest
    holds: [plain-56 > 0.01]
  - text: At the start, the 56-layer plain net's gradient grows over a hundredfold toward the input, and ResNet-56's does not.
    answer: Toward the input its gradient grows instead, {plain-56} times over, where shortcuts keep that factor to {ResNet-56}.
    ours: true
    metric: initial_gradients/first
    holds: [plain-56 > 100, ResNet-56 < 100]
    revised: This claim was added after the growth had been seen, at the demo budget with the same seeds.
  - text: The 56-layer plain net fits its training set worse than the 20-layer one and than ResNet-56, whatever its gradients do.
    source: Fig. 6
    metric: train/error
    holds: [plain-56 > plain-20, plain-56 > ResNet-56]

figures:
  gradients:
    caption: The gradient's norm at each 3×3 layer. Vanishing gradients would show as a line that falls toward the left.
    panels:
      - {kind: layers, title: Before training, metrics: [initial_gradients], rows: &all [plain-20, plain-56, ResNet-56], log: true}
      - {kind: layers, title: After training, metrics: [gradients], rows: *all, log: true}
  training:
    caption: Training error of the same nets.
    panels:
      - {kind: curves, metrics: [train/error], rows: *all}
