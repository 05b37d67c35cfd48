title: Does AlexNet reach its ImageNet errors, and does each of its parts help?
source: Krizhevsky, Sutskever and Hinton, "ImageNet Classification with Deep Convolutional Neural Networks" (NIPS 2012), Table 2, section 3 and Fig. 3
about: >-
  AlexNet won the 2012 contest by ten points. The paper credits several parts: a second tower of layers, local response
  normalisation (LRN), overlapping pooling, colour noise, and averaging over ten crops and over nets. Each row below takes one away or adds one.
departure: The paper's ablations are differences on ILSVRC-2010. Here all rows use ILSVRC-2012's validation set.
paper: AlexNet

set: [recipe=alexnet_imagenet, "measure=[kernels]"]
columns: [test/error, test/top5_error, kernels/colour_gap]

rows:
  AlexNet:         {set: [], paper: {test/error: 40.7, test/top5_error: 18.2}}
  one crop:        {weights: AlexNet, set: [steps=0, eval.crops=1], baseline: AlexNet}
  five nets:       {weights: AlexNet, nets: 5, seeds: [0], set: [steps=0, "measure=[]"], paper: {test/error: 38.1, test/top5_error: 16.4}}
  one tower:       {set: [model.one_tower=true], baseline: AlexNet, note: The paper finds 1.7 points of top-1 error more.}
  no LRN:          {set: [model.lrn=false], baseline: AlexNet, note: The paper finds 1.4 points more.}
  no overlap:      {set: [model.overlap=false], baseline: AlexNet, note: The paper finds 0.4 points more.}
  no colour noise: {set: [augment.lighting=null], baseline: AlexNet, note: The paper finds over 1 point more.}

budgets:
  paper: {cost: 5 months}
  short: {cost: 30 minutes, set: [model.width=0.125, data.test_size=100], departure: "The nets have an eighth of their channels, and are tested on 100 images."}
  demo:  {instead: alexnet-overfitting}
  smoke: {seeds: [0], rows: [AlexNet, one crop, five nets], set: [model.width=0.03]}

claims:
  - {text: One AlexNet and an ensemble of five reach the paper's top-1 errors., source: Table 2, metric: test/error, matches: [AlexNet, five nets], tolerance: 1.5}
  - {text: One AlexNet and an ensemble of five reach the paper's top-5 errors., source: Table 2, metric: test/top5_error, matches: [AlexNet, five nets], tolerance: 1.0}
  - {text: AlexNet has a lower top-1 error on ten crops than on one., source: section 6, metric: test/error, holds: [AlexNet < one crop], least_budget: paper}
  - {text: AlexNet's two towers have a lower top-1 error than one tower with half the kernels., source: section 3.2, metric: test/error,
     holds: [AlexNet < one tower], least_budget: paper}
  - {text: Local response normalisation lowers AlexNet's top-1 error., source: section 3.3, metric: test/error, holds: [AlexNet < no LRN], least_budget: paper}
  - {text: Overlapping pooling lowers AlexNet's top-1 error., source: section 3.4, metric: test/error, holds: [AlexNet < no overlap], least_budget: paper}
  - {text: Colour noise lowers AlexNet's top-1 error., source: section 4.1, metric: test/error, holds: [AlexNet < no colour noise], least_budget: paper}
  - text: "AlexNet's two towers specialise: the share of colour in their first kernels differs by over a quarter."
    source: Fig. 3
    metric: kernels/colour_gap
    holds: [AlexNet > 0.25]
    least_budget: paper

figures:
  fig3:
    caption: After Fig. 3. The first layer's kernels, by tower.
    panels: [{kind: image, metrics: [kernels], rows: [AlexNet], row_labels: [First tower, Second tower]}]
  curves:
    caption: Training and validation error during training.
    panels: [{kind: curves, metrics: [train/error, test/error], rows: [AlexNet, one tower, no LRN, no overlap, no colour noise]}]
