title: Do DenseNets match ResNets on ImageNet with half the parameters?
source: Huang, Liu, van der Maaten and Weinberger, "Densely Connected Convolutional Networks" (arXiv 1608.06993), Table 3 and Fig. 3
about: >-
  In a DenseNet each layer reads the outputs of all earlier layers of its block and adds only 32 channels of its own.
  The ResNets here have the same recipe, as in the paper. Errors are with one crop unless a row says ten.
paper: DenseNet

set: [recipe=densenet_imagenet]
columns: [test/error, test/top5_error]

rows:
  DenseNet-121: {set: [model.depth=121], paper: {test/error: 25.02, test/top5_error: 7.71}}
  DenseNet-169: {set: [model.depth=169], paper: {test/error: 23.80, test/top5_error: 6.85}}
  DenseNet-201: {set: [model.depth=201], paper: {test/error: 22.58, test/top5_error: 6.34}}
  DenseNet-264: {set: [model.depth=264], paper: {test/error: 22.15, test/top5_error: 6.12}}
  DenseNet-121, 10 crops: {weights: DenseNet-121, set: &ten [steps=0, eval.crops=10], paper: {test/error: 23.61, test/top5_error: 6.66}}
  DenseNet-169, 10 crops: {weights: DenseNet-169, set: *ten, paper: {test/error: 22.08, test/top5_error: 5.92}}
  DenseNet-201, 10 crops: {weights: DenseNet-201, set: *ten, paper: {test/error: 21.46, test/top5_error: 5.54}}
  DenseNet-264, 10 crops: {weights: DenseNet-264, set: *ten, paper: {test/error: 20.80, test/top5_error: 5.29}}
  ResNet-50:  {set: [model=resnet, model.depth=50, model.stride_in=3x3], baseline: DenseNet-121}
  ResNet-101: {set: [model=resnet, model.depth=101, model.stride_in=3x3], baseline: DenseNet-201}

budgets:
  paper: {cost: 4 years}
  short: {cost: 1 hour, rows: &few [DenseNet-121, "DenseNet-121, 10 crops"], set: [model.growth=8, data.test_size=100],
          departure: "The net has a growth rate of 8, not 32, and is tested on 100 images."}
  demo:  {instead: densenet-reuse}
  smoke: {seeds: [0], rows: *few, set: [model.growth=2]}

claims:
  - {text: "A DenseNet's top-1 error falls from 121 layers to 169, and to 201.", source: Table 3, metric: test/error,
     holds: [DenseNet-169 < DenseNet-121, DenseNet-201 < DenseNet-169], least_budget: paper}
  - text: DenseNet-201 comes within half a point of the top-1 error of ResNet-101, which has over twice its parameters.
    answer: "Yes: DenseNet-201 has a top-1 error of {DenseNet-201}%, and ResNet-101, with over twice the parameters, {ResNet-101}%."
    source: Fig. 3
    metric: test/error
    holds: [DenseNet-201 < ResNet-101 + 0.5]
    least_budget: paper
  - text: The DenseNets reach the top-1 errors that the paper prints.
    source: Table 3
    metric: test/error
    matches: [DenseNet-121, DenseNet-169, DenseNet-201, DenseNet-264, "DenseNet-121, 10 crops", "DenseNet-169, 10 crops",
              "DenseNet-201, 10 crops", "DenseNet-264, 10 crops"]
    tolerance: 0.7

figures:
  fig3:
    caption: After Fig. 3. Top-1 error against parameters and multiply-adds.
    panels:
      - kind: points
        x: params
        metrics: [test/error]
        lines: &lines {DenseNet: [DenseNet-121, DenseNet-169, DenseNet-201, DenseNet-264], ResNet: [ResNet-50, ResNet-101]}
      - {kind: points, x: multiply_adds, metrics: [test/error], lines: *lines}
