title: Do GoogLeNet's 144 crops lower the error of a net that others have trained?
source: Szegedy et al., "Going Deeper with Convolutions" (arXiv 1409.4842), section 7 and Table 3
about: >-
  GoogLeNet is tested on 144 crops of each image, at four scales. That lowers the paper's top-5 error from 10.07% on one crop,
  and 9.15% on ten, to 7.89%. This needs only ImageNet's validation images.
departure: No weights of the paper's net load here, so its protocol is tested on another net, timm's resnet18.tv_in1k.
paper: GoogLeNet

set: [recipe=published, data=imagenet, "weights=hf:timm/resnet18.tv_in1k"]
seeds: [0]
columns: [test/top5_error, test/error]
labels: {crops: Crops of each image}

rows:
  1 crop:    {set: [eval.crops=1], facts: {crops: 1}}
  10 crops:  {set: [eval.crops=10], facts: {crops: 10}}
  144 crops: {set: [eval.crops=144, "eval.scales=[256,288,320,352]"], facts: {crops: 144}}

budgets:
  paper: {cost: 2 days}
  short: {cost: 1 hour, set: [data.test_size=1300]}
  demo:  {instead: alexnet-published}
  smoke: {rows: [1 crop, 10 crops], set: [data.test_size=1]}

claims:
  - text: Averaging over GoogLeNet's 144 crops gives a lower top-5 error than the central crop alone.
    answer: "Yes: the top-5 error falls from {1 crop}% on one crop to {144 crops}% on 144."
    source: Table 3
    metric: test/top5_error
    holds: [144 crops < 1 crop]
    least_budget: short
  - {text: "The top-5 error falls at each step, from one crop to ten, and to 144.", source: Table 3, metric: test/top5_error,
     holds: [10 crops < 1 crop, 144 crops < 10 crops], least_budget: paper}

figures:
  table3:
    caption: Table 3 as a plot. Top-5 error against the number of crops, beside that of the paper's GoogLeNet.
    panels:
      - kind: points
        x: crops
        metrics: [test/top5_error]
        lines: {ResNet-18: [1 crop, 10 crops, 144 crops]}
        reference: {GoogLeNet: [[1, 10.07], [10, 9.15], [144, 7.89]]}
