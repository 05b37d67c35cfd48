title: Where do the parameters and the work of the ImageNet nets go?
source: The papers of AlexNet (2012), VGG and GoogLeNet (2014), ResNet (2015) and DenseNet (2016)
about: >-
  Much of each paper's argument is arithmetic. This builds each net at full size, for 224×224 images and 1,000 classes, and counts its
  parameters and its multiply-adds for one image. Nothing is trained or downloaded.
departure: >-
  Multiply-adds are those of convolutions and linear layers. GoogLeNet is counted without its auxiliary heads, which it does not use
  once trained. The counts were known when these claims were written. Each printed number is allowed 2%, for the paper's rounding.

set: [recipe=published, data=blank]
seeds: [0]
columns: [params, multiply_adds, depth, layer_sizes/linear_share]

rows:
  AlexNet:         {set: [+model=alexnet, &sizes "measure=[layer_sizes]"], paper: {params: 60.0e+6}}
  VGG-16:          {set: [+model=vgg, model.configuration=D, "measure=[layer_sizes,stacks]"],
                    paper: {params: 138.0e+6, stacks/field_of_two: 5, stacks/field_of_three: 7, stacks/extra_for_three: 81}}
  VGG-19:          {set: [+model=vgg, model.configuration=E, *sizes], paper: {params: 144.0e+6, multiply_adds: 19.6e+9}}
  GoogLeNet:       {set: [+model=googlenet, model.auxiliary=false, &branches "measure=[layer_sizes,branch_work]"], paper: {multiply_adds: 1.5e+9}}
  naive GoogLeNet: {set: [+model=googlenet, model.auxiliary=false, model.reductions=false, *branches],
                    note: Without the 1×1 reductions before the 3×3 and 5×5 layers.}
  ResNet-101:      {set: [+model=resnet, model.depth=101, *sizes], paper: {multiply_adds: 7.6e+9}}
  ResNet-152:      {set: [+model=resnet, model.depth=152, *sizes], paper: {multiply_adds: 11.3e+9}}
  DenseNet-201:    {set: [+model=densenet, model.depth=201, *sizes], paper: {params: 20.0e+6}}

budgets:
  paper: {cost: 1 minute}
  short: {cost: 1 minute}
  demo:  {cost: 1 minute}
  smoke: {rows: [VGG-16, GoogLeNet], set: [image_size=32]}

claims:
  - {text: AlexNet has 60 million parameters., paper: AlexNet, source: Abstract, counted: true, metric: params, matches: [AlexNet], tolerance: 2%}
  - {text: "VGG-16 has 138 million parameters, and VGG-19 144 million.", paper: VGG, source: Table 2, counted: true,
     metric: params, matches: [VGG-16, VGG-19], tolerance: 2%}
  - text: The three linear layers hold over four fifths of the parameters of AlexNet and of VGG-16.
    answer: The three linear layers hold {AlexNet}% of AlexNet's parameters and {VGG-16}% of VGG-16's, and later nets do without two of them.
    ours: true
    counted: true
    metric: layer_sizes/linear_share
    holds: [AlexNet > 80, VGG-16 > 80]
  - {text: Two 3×3 layers see as much of the image as one 5×5 layer., paper: VGG, source: Section 2.3, counted: true,
     metric: stacks/field_of_two, matches: [VGG-16], tolerance: 2%}
  - {text: Three 3×3 layers see as much of the image as one 7×7 layer., paper: VGG, source: Section 2.3, counted: true,
     metric: stacks/field_of_three, matches: [VGG-16], tolerance: 2%}
  - {text: One 7×7 layer has 81% more weights than three 3×3 layers., paper: VGG, source: Section 2.3, counted: true,
     metric: stacks/extra_for_three, matches: [VGG-16], tolerance: 2%}
  - {text: GoogLeNet has twelve times fewer parameters than AlexNet., paper: GoogLeNet, source: Section 1, counted: true,
     metric: params, holds: [AlexNet > 12 * GoogLeNet]}
  - {text: The 1×1 reductions save over four fifths of the work of GoogLeNet's 5×5 branches., paper: GoogLeNet, ours: true, counted: true,
     metric: branch_work/5x5, holds: [5 * GoogLeNet < naive GoogLeNet]}
  - text: ResNet-152 is eight times as deep as VGG-19, and needs fewer multiply-adds than it and than VGG-16.
    answer: The work goes to the convolutions, and ResNet-152's {ResNet-152} multiply-adds are fewer than VGG-19's {VGG-19}.
    paper: ResNet
    source: Section 4.1
    counted: true
    metric: multiply_adds
    holds: [ResNet-152 < VGG-19, ResNet-152 < VGG-16]
  - {text: "ResNet-101, ResNet-152 and VGG-19 need 7.6, 11.3 and 19.6 billion multiply-adds.", paper: ResNet, source: Table 1 and section 4.1,
     counted: true, metric: multiply_adds, matches: [ResNet-101, ResNet-152, VGG-19], tolerance: 2%}
  - {text: DenseNet-201 has under half the parameters of ResNet-101., paper: DenseNet, source: Section 4.4, counted: true,
     metric: params, holds: [2 * DenseNet-201 < ResNet-101]}

figures:
  sizes:
    caption: Each net's parameters, by kind of layer, and its work for one image.
    panels:
      - {kind: bars, stacked: true, metrics: [layer_sizes/convolutions, layer_sizes/linear], y: Parameters (millions),
         rows: &nets [AlexNet, VGG-16, VGG-19, GoogLeNet, ResNet-101, ResNet-152, DenseNet-201]}
      - {kind: bars, metrics: [multiply_adds], rows: *nets}
  layers:
    caption: The parameters of each layer. The first linear layer, which reads the whole last feature map, has the most by far.
    panels: [{kind: layers, metrics: [layer_sizes], rows: [AlexNet, VGG-16]}]
  kernels:
    caption: >-
      Stacks of 3×3 layers beside the single layers that see as much of the image. The work of the Inception modules'
      four branches, with the 1×1 reductions and without.
    panels:
      - {kind: bars, title: VGG, metrics: [stacks/two, stacks/one_for_two, stacks/three, stacks/one_for_three], rows: [VGG-16]}
      - {kind: bars, title: GoogLeNet, metrics: [branch_work/1x1, branch_work/3x3, branch_work/5x5, branch_work/pool], rows: [GoogLeNet, naive GoogLeNet]}
