title: Do shortcuts turn depth into accuracy on ImageNet?
source: He, Zhang, Ren and Sun, "Deep Residual Learning for Image Recognition" (arXiv 1512.03385), Tables 2 to 4 and Fig. 4
about: >-
  A plain net with 34 layers is worse than one with 18, even on its training set. With shortcuts the order turns, and
  error keeps falling up to 152 layers. A, B and C are kinds of shortcut. Errors are with ten crops, or for "dense" rows
  on the whole image at five scales.
paper: ResNet

set: [recipe=resnet_imagenet]
columns: [test/error, test/top5_error, train/error]

rows:
  plain-18:    {set: [model.depth=18, model.shortcut=none], color: c,   paper: {test/error: 27.94, train/error: ~31}}
  plain-34:    {set: [model.depth=34, model.shortcut=none], color: red, paper: {test/error: 28.54, test/top5_error: 10.02, train/error: ~32.5}}
  ResNet-18 A: {set: [model.depth=18, model.shortcut=A], color: c,   paper: {test/error: 27.88, train/error: ~30}}
  ResNet-34 A: {set: [model.depth=34, model.shortcut=A], color: red, paper: {test/error: 25.03, test/top5_error: 7.76, train/error: ~25}}
  ResNet-34 B: {set: [model.depth=34, model.shortcut=B],  paper: {test/error: 24.52, test/top5_error: 7.46}}
  ResNet-34 C: {set: [model.depth=34, model.shortcut=C],  paper: {test/error: 24.19, test/top5_error: 7.40}}
  ResNet-50:   {set: [model.depth=50, model.shortcut=B],  paper: {test/error: 22.85, test/top5_error: 6.71}}
  ResNet-101:  {set: [model.depth=101, model.shortcut=B], paper: {test/error: 21.75, test/top5_error: 6.05}}
  ResNet-152:  {set: [model.depth=152, model.shortcut=B], paper: {test/error: 21.43, test/top5_error: 5.71}}
  ResNet-34 B dense: {weights: ResNet-34 B, set: &dense [steps=0, eval.crops=dense, "eval.scales=[224,256,384,480,640]"], paper: {test/error: 21.84, test/top5_error: 5.71}}
  ResNet-34 C dense: {weights: ResNet-34 C, set: *dense, paper: {test/error: 21.53, test/top5_error: 5.60}}
  ResNet-50 dense:   {weights: ResNet-50, set: *dense, paper: {test/error: 20.74, test/top5_error: 5.25}}
  ResNet-101 dense:  {weights: ResNet-101, set: *dense, paper: {test/error: 19.87, test/top5_error: 4.60}}
  ResNet-152 dense:  {weights: ResNet-152, set: *dense, paper: {test/error: 19.38, test/top5_error: 4.49}}

budgets:
  paper: {cost: 6 years}
  short: {cost: 30 minutes, rows: [plain-18, plain-34, ResNet-18 A, ResNet-34 A], set: [model.width=0.125, data.test_size=100], departure: "The nets have an eighth of their channels, and are tested on 100 images."}
  demo:  {instead: resnet-cifar}
  smoke: {seeds: [0], rows: [plain-18, ResNet-18 A, ResNet-50 dense], set: [model.width=0.06]}

claims:
  - {text: A plain net with 34 layers fits ImageNet's training set worse than one with 18., source: Fig. 4, metric: train/error,
     holds: [plain-34 > plain-18], least_budget: paper}
  - {text: ResNet-34 has a lower top-1 error than ResNet-18 and than the plain net with 34 layers., source: Table 2, metric: test/error,
     holds: [ResNet-34 A < ResNet-18 A, ResNet-34 A < plain-34], least_budget: paper,
     answer: "Yes: ResNet-34 has a top-1 error of {ResNet-34 A}%, against {ResNet-18 A}% with 18 layers and {plain-34}% without shortcuts."}
  - text: "Projection shortcuts lower ResNet-34's top-1 error, but by under half of what identity shortcuts gain over none."
    source: Table 3
    metric: test/error
    holds: [ResNet-34 C < ResNet-34 A, ResNet-34 A - ResNet-34 C < 0.5 * plain-34 - 0.5 * ResNet-34 A]
    least_budget: paper
  - {text: A ResNet's top-1 error keeps falling up to 152 layers., source: Table 3, metric: test/error,
     holds: [ResNet-50 < ResNet-34 B, ResNet-101 < ResNet-50, ResNet-152 < ResNet-101], least_budget: paper}
  - text: The plain nets and the ResNets reach the paper's ten-crop errors.
    source: Tables 2 and 3
    metric: test/error
    matches: [plain-18, plain-34, ResNet-18 A, ResNet-34 A, ResNet-34 B, ResNet-34 C, ResNet-50, ResNet-101, ResNet-152]
    tolerance: 0.7
  - text: The ResNets reach the paper's errors on whole images at five scales.
    source: Table 4
    metric: test/error
    matches: [ResNet-34 B dense, ResNet-34 C dense, ResNet-50 dense, ResNet-101 dense, ResNet-152 dense]
    tolerance: 0.7

figures:
  fig4:
    caption: After Fig. 4. Training and validation error during training.
    panels:
      - {kind: curves, title: Plain nets, metrics: [train/error, test/error], rows: [plain-18, plain-34]}
      - {kind: curves, title: ResNets, metrics: [train/error, test/error], rows: [ResNet-18 A, ResNet-34 A]}
