title: Do depth and dense testing lower VGG's ImageNet error, in nets that others have trained?
source: Simonyan and Zisserman, "Very Deep Convolutional Networks for Large-Scale Image Recognition" (arXiv 1409.1556), Tables 3 to 5
about: >-
  Training the paper's nets takes weeks on GPUs. This tests torchvision's instead, which share one recipe, and needs only ImageNet's
  validation images. The number in a net's name is its layers. Errors are on the central crop, unless a row names another protocol.
  Dense testing runs the net over the whole image at once.
departure: >-
  The weights are timm's tv_in1k copies of nets A, B, D and E. They were trained with other crops than the paper's, so the nets'
  order can be held against the paper, and not their errors.
paper: VGG

set: [recipe=published, data=imagenet]
seeds: [0]
columns: [test/error, test/top5_error]

rows:
  VGG-11: {set: ["weights=hf:timm/vgg11.tv_in1k"]}
  VGG-13: {set: ["weights=hf:timm/vgg13.tv_in1k"]}
  VGG-16: {set: [&vgg16 "weights=hf:timm/vgg16.tv_in1k"]}
  VGG-19: {set: ["weights=hf:timm/vgg19.tv_in1k"]}
  VGG-16 dense:             {set: [*vgg16, eval.crops=dense, "eval.scales=[256]"], paper: {test/error: 27.0, test/top5_error: 8.8}}
  VGG-16 dense at 3 scales: {set: [*vgg16, eval.crops=dense, "eval.scales=[224,256,288]"], paper: {test/error: 26.6, test/top5_error: 8.6}}

budgets:
  paper: {cost: 2 days}
  short: {cost: 1 hour, rows: [VGG-11, VGG-13, VGG-16, VGG-19, VGG-16 dense], set: [data.test_size=3000]}
  demo:  {cost: 6 minutes, rows: [VGG-11, VGG-16], set: [data.test_size=1300]}
  smoke: {rows: [VGG-16, VGG-16 dense], set: [data.test_size=1]}

claims:
  - text: VGG-16 has a lower top-1 error than VGG-11.
    answer: The top-1 error falls from {VGG-11}% with 11 layers to {VGG-16}% with 16.
    source: Table 3
    metric: test/error
    holds: [VGG-16 < VGG-11]
  - {text: "VGG's top-1 error falls at each step, from 11 layers to 13, and to 16.", source: Table 3, metric: test/error,
     holds: [VGG-13 < VGG-11, VGG-16 < VGG-13], least_budget: short}
  - {text: "From 16 layers to 19, VGG's top-1 error levels off, to within half a point either way.", source: Table 3, metric: test/error,
     equals: [VGG-16, VGG-19], tolerance: 0.5, least_budget: paper}
  - text: VGG-16 has a lower top-1 error when it is tested densely than on the central crop.
    answer: Dense testing lowers VGG-16's from {VGG-16}% to {VGG-16 dense}%.
    ours: true
    source: After section 3.2
    metric: test/error
    holds: [VGG-16 dense < VGG-16]
    least_budget: short
  - {text: VGG-16 has a lower top-1 error when it is tested at three scales than at one., source: Table 4, metric: test/error,
     holds: [VGG-16 dense at 3 scales < VGG-16 dense], least_budget: paper}

figures:
  depth:
    caption: Top-1 error against depth, on the central crop. The paper's errors are from dense testing.
    panels:
      - kind: points
        x: depth
        metrics: [test/error]
        lines: {VGG: [VGG-11, VGG-13, VGG-16, VGG-19]}
        reference: {VGG: [[11, 29.6], [13, 28.7], [16, 27.0], [19, 27.3]]}
