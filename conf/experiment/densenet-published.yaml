title: Do DenseNets get more from their parameters than ResNets, in nets that others have trained?
source: Huang, Liu, van der Maaten and Weinberger, "Densely Connected Convolutional Networks" (arXiv 1608.06993), Table 3 and Figs. 3 and 5
about: >-
  Training the paper's DenseNets takes weeks on GPUs. This tests torchvision's instead, beside its ResNets, and needs only ImageNet's
  validation images. It also reads from their weights which earlier layers each layer uses. Errors are on the central crop, unless a row says ten.
departure: >-
  The weights are timm's tv_in1k copies. The paper trains both kinds of net by one recipe, which these need not share. Its Fig. 5 is of a
  basic DenseNet on CIFAR-10, and these are BC nets, whose transitions already drop half of the channels. That DenseNet-121 fails one of
  the two claims on Fig. 5 was known when they were written.
paper: DenseNet

set: [recipe=published, data=imagenet]
seeds: [0]
columns: [test/error, test/top5_error, reuse/input_by_layer, reuse/late_by_class]

rows:
  DenseNet-121: {set: ["weights=hf:timm/densenet121.tv_in1k", &reuse "measure=[reuse]"], paper: {test/error: 25.02, test/top5_error: 7.71}}
  DenseNet-169: {set: ["weights=hf:timm/densenet169.tv_in1k", *reuse], paper: {test/error: 23.80, test/top5_error: 6.85}}
  DenseNet-201: {set: ["weights=hf:timm/densenet201.tv_in1k", *reuse], paper: {test/error: 22.58, test/top5_error: 6.34}}
  ResNet-34:    {set: ["weights=hf:timm/resnet34.tv_in1k"]}
  ResNet-101:   {set: ["weights=hf:timm/resnet101.tv_in1k"]}
  DenseNet-121 on 10 crops: {set: ["weights=hf:timm/densenet121.tv_in1k", eval.crops=10], paper: {test/error: 23.61, test/top5_error: 6.66}}

budgets:
  paper: {cost: 10 hours}
  short: {cost: 1 hour, set: [data.test_size=5000]}
  demo:  {cost: 4 minutes, rows: [DenseNet-121, DenseNet-201, ResNet-34], set: [data.test_size=1300]}
  smoke: {rows: [DenseNet-121, ResNet-34], set: [data.test_size=1]}

claims:
  - text: DenseNet-201 has a lower top-1 error than ResNet-34, which has slightly more parameters.
    answer: "Yes: with about as many parameters, DenseNet-201 has a top-1 error of {DenseNet-201}%, and ResNet-34 of {ResNet-34}%."
    source: Fig. 3
    metric: test/error
    holds: [DenseNet-201 < ResNet-34]
  - {text: DenseNet-201 has a lower top-1 error than DenseNet-121., source: Table 3, metric: test/error, holds: [DenseNet-201 < DenseNet-121]}
  - {text: "DenseNet-201 comes within a point of the top-1 error of ResNet-101, which has over twice its parameters.", source: Section 4.4,
     metric: test/error, holds: [DenseNet-201 < ResNet-101 + 1], least_budget: short}
  - {text: DenseNet-121 has a lower top-1 error on ten crops than on one., source: Table 3, metric: test/error,
     holds: [DenseNet-121 on 10 crops < DenseNet-121], least_budget: short}
  - text: In a DenseNet-BC too, layers put less weight on a transition's output than on the earlier layers of their own block.
    source: After Fig. 5
    ours: true
    metric: reuse/input_by_layer
    over: layers
    dependent: true
    holds: [DenseNet-121 < 1, DenseNet-201 < 1]
  - text: In a DenseNet-BC too, the classifier puts more weight on the last block's later layers than on its earlier ones.
    source: After Fig. 5
    ours: true
    metric: reuse/late_by_class
    over: classes
    dependent: true
    holds: [DenseNet-121 > 1, DenseNet-201 > 1]

figures:
  fig3:
    caption: After Fig. 3. Top-1 error against parameters and multiply-adds.
    panels:
      - kind: points
        x: params
        metrics: [test/error]
        lines: &lines {DenseNet: [DenseNet-121, DenseNet-169, DenseNet-201], ResNet: [ResNet-34, ResNet-101]}
      - {kind: points, x: multiply_adds, metrics: [test/error], lines: *lines}
  fig5:
    caption: >-
      After Fig. 5. How much each layer of DenseNet-121 draws on each source, as a share of its strongest. Source 0 is the
      block's input, and the last column is the transition or the classifier.
    columns: 2
    panels:
      - {kind: heat, title: Block 1, metrics: [reuse/block1], rows: [DenseNet-121], x: Target layer, y: Source layer}
      - {kind: heat, title: Block 2, metrics: [reuse/block2], rows: [DenseNet-121], x: Target layer, y: Source layer}
      - {kind: heat, title: Block 3, metrics: [reuse/block3], rows: [DenseNet-121], x: Target layer, y: Source layer}
      - {kind: heat, title: Block 4, metrics: [reuse/block4], rows: [DenseNet-121], x: Target layer, y: Source layer}
