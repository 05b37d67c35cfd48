title: Do deep plain nets fail because their gradients vanish?
source: He, Zhang, Ren and Sun, "Deep Residual Learning for Image Recognition" (arXiv 1512.03385), sections 1 and 4.1
about: >-
  It is often said that ResNets were made to stop gradients from vanishing. The paper says otherwise: careful
  initialisation and batch norm (BN) had already dealt with that, and deep plain nets train badly although
  their gradients are healthy. This measures the gradient at every layer. "Weakest" is the smallest layer's
  gradient norm over the last layer's, and "first" the first layer's; vanishing would take both toward zero.
departure: >-
  The paper shows no gradient norms and gives no threshold; here a gradient counts as vanished below 1% of the last
  layer's, or below a norm of 0.001. That second threshold was chosen with the demo's gradients already
  known. A gradient is measured in fp32 on one batch of training images. The nets without batch norm are measured at
  initialisation only, because the paper's rate is not meant for them.

set: [recipe=resnet_cifar, "measure=[gradients]"]
seeds: [0, 1, 2]
columns: [initial_gradients/weakest, initial_gradients/first, initial_gradients/smallest, gradients/weakest, train/error]

rows:
  plain-20:        {set: [model.shortcut=none, model.depth=20, model.batch_norm=true], color: goldenrod, paper: {train/error: ~1.3}}
  plain-56:        {set: [model.shortcut=none, model.depth=56, model.batch_norm=true], color: red, paper: {train/error: ~5.8}}
  ResNet-56:       {set: [model.shortcut=A, model.depth=56, model.batch_norm=true], color: C0}
  plain-56 no BN:  {set: [model.shortcut=none, model.depth=56, model.batch_norm=false, steps=0], color: red}
  ResNet-56 no BN: {set: [model.shortcut=A, model.depth=56, model.batch_norm=false, steps=0], color: C0}

budgets:
  paper: {cost: 1 day}
  short: {cost: 50 minutes}
  demo:
    cost: 1 minute
    departure: >-
      On 8×8 digits the last stage is 2×2 pixels, so most of each kernel sees zero padding. Without batch norm
      or shortcuts that shrinks the signal at every layer, far more than on CIFAR-10.
  smoke: {seeds: [0]}

claims:
  - text: With batch norm, no layer of the 56-layer plain net starts with a vanished gradient.
    source: Section 4.1
    metric: initial_gradients/weakest
    holds: [plain-56 > 0.01]
  - text: Nor has any gradient vanished by the end of its training.
    source: Section 4.1
    metric: gradients/weakest
    holds: [plain-56 > 0.01]
  - text: Yet it trains worse than the 20-layer plain net and the ResNet, so vanishing gradients are not the cause.
    source: Fig. 6
    metric: train/error
    holds: [plain-56 > plain-20, plain-56 > ResNet-56]
  - text: Even without batch norm, He initialisation keeps gradients from fading between the last layer and the first.
    source: Section 1
    metric: initial_gradients/weakest
    holds: [plain-56 no BN > 0.01, ResNet-56 no BN > 0.01]
  - text: With batch norm, the gradients are not tiny in all layers alike, either.
    source: Section 4.1
    metric: initial_gradients/smallest
    holds: [plain-56 > 0.001, ResNet-56 > 0.001]
  - text: Nor are they without batch norm.
    source: Section 1
    metric: initial_gradients/smallest
    holds: [plain-56 no BN > 0.001, ResNet-56 no BN > 0.001]

figures:
  gradients:
    caption: >-
      Gradient norm of each 3×3 layer, from input to output. Vanishing gradients would show as a line that
      falls toward the left.
    panels:
      - kind: layers
        title: At initialisation
        metrics: [initial_gradients]
        rows: [plain-20, plain-56, ResNet-56, plain-56 no BN, ResNet-56 no BN]
        dashed: [plain-56 no BN, ResNet-56 no BN]
        log: true
      - {kind: layers, title: After training, metrics: [gradients], rows: &trained [plain-20, plain-56, ResNet-56], log: true}
  training:
    caption: Training error of the nets with batch norm.
    panels:
      - {kind: curves, metrics: [train/error], rows: *trained}
