title: What does a vanishing gradient look like, and what cures it?
source: The textbook case, which He, Zhang, Ren and Sun call "largely addressed" in section 1 of "Deep Residual Learning for Image Recognition" (arXiv 1512.03385)
about: >-
  On its way from the loss to the input, the gradient is multiplied by each activation's slope. A sigmoid's slope is 1/4 at most, so in
  a deep sigmoid net the first layers get next to no gradient and cannot learn. Each other row changes one thing in the same 20-layer net.
  The experiment vanishing-gradients shows that the ResNet paper's plain nets fail for another reason.
departure: The nets are not trained. Each gradient is taken at He initialisation, in fp32, on one batch of training images.
paper: ResNet
ours: true

set: [recipe=published, +model=textbook, data=digits, augment.pixels=standard, batch_size=128, data.test_size=16, "measure=[gradients]"]
seeds: [0, 1, 2, 3, 4]
columns: [initial_gradients/first]

rows:
  sigmoid:                 {set: [], color: red}
  ReLU:                    {set: [model.activation=relu], color: blue}
  sigmoid with batch norm: {set: [model.batch_norm=true], color: green}
  sigmoid with shortcuts:  {set: [model.shortcuts=true], color: purple}

budgets:
  paper: {cost: 10 seconds}
  short: {cost: 10 seconds}
  demo:  {cost: 10 seconds}
  smoke: {seeds: [0], rows: [sigmoid]}

claims:
  - text: In a sigmoid net of 20 layers, the first layer's gradient is under a millionth of the last convolution's.
    answer: "The gradient shrinks at every sigmoid: in a 20-layer net, the first layer gets {sigmoid} times the last convolution's."
    metric: initial_gradients/first
    holds: [sigmoid < 1e-6]
  - text: With ReLUs in place of sigmoids, the first of 20 layers gets over a hundredth of the last convolution's gradient.
    answer: With ReLUs it gets {ReLU} times as much.
    metric: initial_gradients/first
    holds: [ReLU > 0.01]
  - text: With batch norm, or with shortcuts, the first of 20 sigmoid layers gets over a hundredth of the last convolution's gradient.
    answer: Batch norm ({sigmoid with batch norm}) and shortcuts ({sigmoid with shortcuts}) cure it even with sigmoids.
    metric: initial_gradients/first
    holds: [sigmoid with batch norm > 0.01, sigmoid with shortcuts > 0.01]

figures:
  gradients:
    caption: The gradient's norm at each layer, before training. It travels from right to left, and vanishes where a line falls that way.
    panels:
      - {kind: layers, metrics: [initial_gradients], rows: [sigmoid, ReLU, sigmoid with batch norm, sigmoid with shortcuts], log: true}
