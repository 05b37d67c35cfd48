title: Are deeper ResNets better on ImageNet, in nets that others have trained?
source: He, Zhang, Ren and Sun, "Deep Residual Learning for Image Recognition" (arXiv 1512.03385), Tables 2 to 4
about: >-
  Training the paper's ResNets takes weeks on GPUs. This tests torchvision's instead, which share one recipe, and needs only ImageNet's
  validation images. The number in a net's name is its layers. Errors are on the central crop, unless a row names another protocol.
departure: >-
  The weights are timm's tv_in1k copies. From 50 layers on they have the stride in the bottleneck's 3×3 layer, and all were trained with
  other crops than the paper's, so the nets' order can be held against the paper, and not their errors.
paper: ResNet

set: [recipe=published, data=imagenet]
seeds: [0]
columns: [test/error, test/top5_error]

rows:
  ResNet-18:  {set: ["weights=hf:timm/resnet18.tv_in1k"]}
  ResNet-34:  {set: ["weights=hf:timm/resnet34.tv_in1k"]}
  ResNet-50:  {set: ["weights=hf:timm/resnet50.tv_in1k"]}
  ResNet-101: {set: ["weights=hf:timm/resnet101.tv_in1k"]}
  ResNet-152: {set: ["weights=hf:timm/resnet152.tv_in1k"]}
  ResNet-34 on 10 crops: {set: ["weights=hf:timm/resnet34.tv_in1k", eval.crops=10], paper: {test/error: 24.52, test/top5_error: 7.46}}
  ResNet-34 dense:
    set: ["weights=hf:timm/resnet34.tv_in1k", eval.crops=dense, "eval.scales=[224,256,384,480,640]"]
    paper: {test/error: 21.84, test/top5_error: 5.71}

budgets:
  paper: {cost: 2 days}
  short: {cost: 25 minutes, rows: &depths [ResNet-18, ResNet-34, ResNet-50, ResNet-101, ResNet-152], set: [data.test_size=5000]}
  demo:  {cost: 3 minutes, rows: [ResNet-18, ResNet-34, ResNet-50], set: [data.test_size=1300]}
  smoke: {rows: [ResNet-18, ResNet-34 dense], set: [data.test_size=1]}

claims:
  - text: ResNet-34 has a lower top-1 error than ResNet-18.
    answer: The top-1 error falls from {ResNet-18}% with 18 layers to {ResNet-34}% with 34.
    source: Table 2
    metric: test/error
    holds: [ResNet-34 < ResNet-18]
  - text: ResNet-50, with its bottleneck blocks, has a lower top-1 error than ResNet-34.
    answer: With 50 layers it is {ResNet-50}%, below ResNet-34's.
    source: Table 3
    metric: test/error
    holds: [ResNet-50 < ResNet-34]
  - {text: "A ResNet's top-1 error keeps falling from 50 layers to 101, and to 152.", source: Table 3, metric: test/error,
     holds: [ResNet-101 < ResNet-50, ResNet-152 < ResNet-101], least_budget: short}
  - {text: ResNet-34 has a lower top-1 error on whole images at five scales than on ten crops., source: Tables 3 and 4, metric: test/error,
     holds: [ResNet-34 dense < ResNet-34 on 10 crops], least_budget: paper}

figures:
  depth:
    caption: Top-1 error and top-5 error against depth, on the central crop.
    panels:
      - {kind: points, x: depth, metrics: [test/error], lines: {ResNet: *depths}}
      - {kind: points, x: depth, metrics: [test/top5_error], lines: {ResNet: *depths}}
