title: Does each generation of convolutional net beat the one before, on equal terms?
source: LeNet-5 (1998), AlexNet (2012), VGG and GoogLeNet (2014), ResNet (2015) and DenseNet (2016)
about: >-
  The ImageNet contest's winning error fell from 16% to under 4% in three years, but compute and training methods grew
  along with the architectures. Here all six families get the same data, optimiser and schedule, and all but LeNet-5 are
  narrowed to between 20 and 57 million multiply-adds.
departure: >-
  No paper makes this comparison, so the claims are the usual story and not any paper's own. AlexNet has half its
  width, VGG-16 and GoogLeNet a quarter. The contest's figures are top-5 errors of ensembles on ImageNet.
ours: true
revised: >-
  An earlier design trained for two epochs by SGD, and found VGG and GoogLeNet behind even LeNet-5. That shows how fast a
  net starts and not where it ends, so it was withdrawn for this longer one.

set: [recipe=lineage_quick]
columns: [test/error, train/error, multiply_adds]
labels: {year: Year}

rows:
  LeNet-5:        {set: [model=lenet], facts: {year: 1998}}
  AlexNet:        {set: [model=alexnet, model.width=0.5], facts: {year: 2012}}
  VGG-16:         {set: [model=vgg, model.width=0.25], facts: {year: 2014}}
  GoogLeNet:      {set: [model=googlenet, model.width=0.25], facts: {year: 2014}}
  ResNet-20:      {set: [model=cifar_resnet], facts: {year: 2015}}
  DenseNet-BC-22: {set: [model=densenet, model.depth=22, model.growth=12], facts: {year: 2016}}

budgets:
  paper: {cost: 1 day}
  short: {cost: 5 hours, set: [epochs=30]}
  demo:  {instead: convnet-arithmetic}
  smoke: {seeds: [0]}

claims:
  - text: AlexNet has a lower test error than LeNet-5.
    answer: AlexNet lowers LeNet-5's test error from {LeNet-5}% to {AlexNet}%.
    metric: test/error
    holds: [AlexNet < LeNet-5]
    least_budget: short
  - text: The deep nets of 2014, VGG-16 and GoogLeNet, have lower test errors than AlexNet.
    answer: VGG-16 ({VGG-16}%) and GoogLeNet ({GoogLeNet}%) beat AlexNet.
    metric: test/error
    holds: [VGG-16 < AlexNet, GoogLeNet < AlexNet]
    least_budget: short
  - text: ResNet-20 has a lower test error than VGG-16 and GoogLeNet.
    answer: ResNet-20 ({ResNet-20}%) beats the nets of 2014.
    metric: test/error
    holds: [ResNet-20 < VGG-16, ResNet-20 < GoogLeNet]
    least_budget: short
  - {text: "DenseNet-BC-22 comes within a point of ResNet-20's test error, with a quarter of the parameters.", metric: test/error,
     holds: [DenseNet-BC-22 < ResNet-20 + 1], least_budget: short}

figures:
  years:
    caption: The ImageNet contest's winners by year, and our nets on CIFAR-10.
    panels:
      - kind: series
        title: The contest
        rows: [LeNet-5]
        x: year
        y: Top-5 error (%)
        reference: {"AlexNet, Clarifai, GoogLeNet, ResNet": [[2012, 16.4], [2013, 11.7], [2014, 6.67], [2015, 3.57]]}
      - kind: points
        title: Here
        x: year
        metrics: [test/error]
        lines: &nets {LeNet-5: [LeNet-5], AlexNet: [AlexNet], VGG-16: [VGG-16], GoogLeNet: [GoogLeNet], ResNet-20: [ResNet-20], DenseNet-BC-22: [DenseNet-BC-22]}
  sizes:
    caption: Test error against parameters, depth and compute, and during training.
    columns: 2
    panels:
      - {kind: points, x: params, metrics: [test/error], lines: *nets}
      - {kind: points, x: depth, metrics: [test/error], lines: *nets}
      - {kind: points, x: multiply_adds, metrics: [test/error], lines: *nets}
      - {kind: curves, metrics: [test/error], rows: [LeNet-5, AlexNet, VGG-16, GoogLeNet, ResNet-20, DenseNet-BC-22]}
