title: Do two 3×3 layers beat one 5×5?
source: Simonyan and Zisserman, "Very Deep Convolutional Networks for Large-Scale Image Recognition" (arXiv 1409.1556), sections 2.3 and 4.1
about: >-
  Two 3×3 layers see as much of the image as one 5×5 layer, with fewer weights and one more non-linearity. The paper
  swaps each pair in its net B for a 5×5 layer, and finds the error 7% higher.
departure: The paper's comparison is on ImageNet. This one uses quarter-width, 32-pixel nets on CIFAR-10.

set: [recipe=lineage_cifar, model=vgg, model.width=0.25]
columns: [test/error, train/error]

rows:
  two 3x3: {set: [model.configuration=B]}
  one 5x5: {set: [model.configuration=B-5x5]}

budgets:
  paper: {cost: 4 hours}
  short: {cost: 5 minutes}
  demo:  {cost: 1 minute}
  smoke: {seeds: [0]}

claims:
  - {text: The deeper net with small kernels tests better., source: section 4.1, metric: test/error, holds: [two 3x3 < one 5x5], least_budget: short}

figures:
  curves:
    caption: Training error (dashed) and test error (bold).
    panels: [{kind: curves, metrics: [train/error, test/error], rows: [two 3x3, one 5x5]}]
