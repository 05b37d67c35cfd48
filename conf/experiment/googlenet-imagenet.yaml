title: Does GoogLeNet reach its ImageNet errors, and how much do crops and ensembles add?
source: Szegedy et al., "Going Deeper with Convolutions" (arXiv 1409.4842), Table 3
about: >-
  GoogLeNet won the 2014 contest with a ninth of AlexNet's parameters. Its winning 6.67% top-5 error averages seven nets
  over 144 crops of each image. One net on one crop has 10.07%.
departure: >-
  The seven nets here differ only in their seed. The paper's started from the same weights, were sampled in different
  ways, and one was wider. Its single net is the best of the seven, and ours is a mean over seeds.
paper: GoogLeNet

set: [recipe=googlenet_imagenet]
columns: [test/top5_error, test/error]

rows:
  144 crops:          {set: [], paper: {test/top5_error: 7.89}, facts: {crops: 144}}
  10 crops:           {weights: 144 crops, set: [steps=0, eval.crops=10, "eval.scales=[256]"], paper: {test/top5_error: 9.15}, facts: {crops: 10}}
  1 crop:             {weights: 144 crops, set: [steps=0, eval.crops=1, "eval.scales=[256]"], paper: {test/top5_error: 10.07}, facts: {crops: 1}}
  7 nets, 144 crops:  {weights: 144 crops, nets: 7, seeds: [0], set: [steps=0], paper: {test/top5_error: 6.67}, facts: {crops: 144}}
  7 nets, 10 crops:   {weights: 144 crops, nets: 7, seeds: [0], set: [steps=0, eval.crops=10, "eval.scales=[256]"], paper: {test/top5_error: 7.62}, facts: {crops: 10}}
  7 nets, 1 crop:     {weights: 144 crops, nets: 7, seeds: [0], set: [steps=0, eval.crops=1, "eval.scales=[256]"], paper: {test/top5_error: 8.09}, facts: {crops: 1}}
  no auxiliary heads: {set: [model.auxiliary=false], baseline: 144 crops}

budgets:
  paper: {cost: 2 years}
  short: {cost: 1 hour, set: [model.width=0.125, data.test_size=100], departure: "The nets have an eighth of their channels, and are tested on 100 images."}
  demo:  {instead: inception-reductions}
  smoke: {seeds: [0], rows: &one [1 crop, 10 crops, 144 crops], set: [model.width=0.03]}

claims:
  - {text: "GoogLeNet's top-5 error falls at each step, from one crop to ten, and to 144.", source: Table 3, metric: test/top5_error,
     holds: [10 crops < 1 crop, 144 crops < 10 crops], least_budget: paper,
     answer: "GoogLeNet's top-5 error falls from {1 crop}% on one crop to {144 crops}% on 144."}
  - {text: The auxiliary heads lower GoogLeNet's top-1 error by less than a point., source: Section 5 of the CVPR version, metric: test/error,
     holds: [no auxiliary heads < 144 crops + 1], least_budget: paper}
  - text: One GoogLeNet and an ensemble of seven reach the top-5 errors that the paper prints.
    source: Table 3
    metric: test/top5_error
    matches: [1 crop, 10 crops, 144 crops, "7 nets, 1 crop", "7 nets, 10 crops", "7 nets, 144 crops"]
    tolerance: 0.7

figures:
  table3:
    caption: Table 3 as a plot. Top-5 error against the number of crops.
    panels:
      - kind: points
        x: crops
        metrics: [test/top5_error]
        lines: {1 net: *one, 7 nets: ["7 nets, 1 crop", "7 nets, 10 crops", "7 nets, 144 crops"]}
