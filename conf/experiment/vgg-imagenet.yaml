title: Does depth alone, with 3×3 layers, lower ImageNet error?
source: Simonyan and Zisserman, "Very Deep Convolutional Networks for Large-Scale Image Recognition" (arXiv 1409.1556), Tables 3 to 5
about: >-
  Nets A to E have 11 to 19 layers and are otherwise alike. They are trained on images whose short side is 256, then go
  on at 384, then with sides drawn from 256 to 512 ("jitter"). They are tested densely, on the whole image at once,
  unless a row says "crops" (150 of them) or "both".
paper: VGG

set: [recipe=vgg_imagenet]
columns: [test/error, test/top5_error]

rows:
  A:                   {set: [model.configuration=A], paper: {test/error: 29.6, test/top5_error: 10.4}}
  A-LRN:               {set: [model.configuration=A-LRN], paper: {test/error: 29.7, test/top5_error: 10.5}}
  B:                   {set: [model.configuration=B], paper: {test/error: 28.7, test/top5_error: 9.9}}
  C:                   {set: [model.configuration=C], paper: {test/error: 28.1, test/top5_error: 9.4}}
  D:                   {set: [model.configuration=D], paper: {test/error: 27.0, test/top5_error: 8.8}}
  E:                   {set: [model.configuration=E], paper: {test/error: 27.3, test/top5_error: 9.0}}
  B-5x5:               {set: [model.configuration=B-5x5]}
  # Table 3: the later stages
  C 384:               {weights: C, set: [recipe=vgg_rescale], paper: {test/error: 28.1, test/top5_error: 9.3}}
  D 384:               {weights: D, set: [recipe=vgg_rescale], paper: {test/error: 26.8, test/top5_error: 8.7}}
  E 384:               {weights: E, set: [recipe=vgg_rescale], paper: {test/error: 26.9, test/top5_error: 8.7}}
  C jitter:            {weights: C 384, set: [recipe=vgg_rescale, "augment.scale=[256,512]"], paper: {test/error: 27.3, test/top5_error: 8.8}}
  D jitter:            {weights: D 384, set: [recipe=vgg_rescale, "augment.scale=[256,512]"], paper: {test/error: 25.6, test/top5_error: 8.1}}
  E jitter:            {weights: E 384, set: [recipe=vgg_rescale, "augment.scale=[256,512]"], paper: {test/error: 25.5, test/top5_error: 8.0}}
  # Table 4: three test scales
  B, 3 scales:         {weights: B, set: [steps=0, "eval.scales=[224,256,288]"], paper: {test/error: 28.2, test/top5_error: 9.6}}
  C, 3 scales:         {weights: C, set: [steps=0, "eval.scales=[224,256,288]"], paper: {test/error: 27.7, test/top5_error: 9.2}}
  D, 3 scales:         {weights: D, set: [steps=0, "eval.scales=[224,256,288]"], paper: {test/error: 26.6, test/top5_error: 8.6}}
  E, 3 scales:         {weights: E, set: [steps=0, "eval.scales=[224,256,288]"], paper: {test/error: 26.9, test/top5_error: 8.7}}
  C 384, 3 scales:     {weights: C 384, set: [steps=0, "eval.scales=[352,384,416]"], paper: {test/error: 27.8, test/top5_error: 9.2}}
  D 384, 3 scales:     {weights: D 384, set: [steps=0, "eval.scales=[352,384,416]"], paper: {test/error: 26.5, test/top5_error: 8.6}}
  E 384, 3 scales:     {weights: E 384, set: [steps=0, "eval.scales=[352,384,416]"], paper: {test/error: 26.7, test/top5_error: 8.6}}
  C jitter, 3 scales:  {weights: C jitter, set: [steps=0, "eval.scales=[256,384,512]"], paper: {test/error: 26.3, test/top5_error: 8.2}}
  D jitter, 3 scales:  {weights: D jitter, set: [steps=0, "eval.scales=[256,384,512]"], paper: {test/error: 24.8, test/top5_error: 7.5}}
  E jitter, 3 scales:  {weights: E jitter, set: [steps=0, "eval.scales=[256,384,512]"], paper: {test/error: 24.8, test/top5_error: 7.5}}
  # Table 5, and the ensemble
  D jitter, crops:     {weights: D jitter, set: [steps=0, eval.crops=50, "eval.scales=[256,384,512]"], paper: {test/error: 24.6, test/top5_error: 7.5}}
  E jitter, crops:     {weights: E jitter, set: [steps=0, eval.crops=50, "eval.scales=[256,384,512]"], paper: {test/error: 24.6, test/top5_error: 7.4}}
  D jitter, both:      {weights: D jitter, set: [steps=0, eval.crops=dense+50, "eval.scales=[256,384,512]"], paper: {test/error: 24.4, test/top5_error: 7.2}}
  E jitter, both:      {weights: E jitter, set: [steps=0, eval.crops=dense+50, "eval.scales=[256,384,512]"], paper: {test/error: 24.4, test/top5_error: 7.1}}
  D and E:             {weights: [D jitter, E jitter], set: [steps=0, eval.crops=dense+50, "eval.scales=[256,384,512]"], paper: {test/top5_error: 6.8}}

budgets:
  paper: {cost: 10 years}
  short: {cost: 1 hour, rows: [A, B, D], set: [model.width=0.125, data.test_size=100], departure: "The nets have an eighth of their channels, and are tested on 100 images."}
  demo:  {instead: vgg-filters}
  smoke: {seeds: [0], rows: [A-LRN, B-5x5, "D jitter, 3 scales"], set: [model.width=0.03]}

claims:
  - {text: "VGG's top-1 error falls with depth, from 11 layers to 13, and to 16.", source: Table 3, metric: test/error, holds: [B < A, D < B], least_budget: paper,
     answer: "Yes: the top-1 error falls from {A}% with 11 layers to {D}% with 16."}
  - {text: "From 16 layers to 19, VGG's top-1 error levels off, to within half a point either way.", source: Table 3, metric: test/error,
     equals: [D, E], tolerance: 0.5, least_budget: paper}
  - {text: Local response normalisation lowers net A's top-1 error by less than 0.3 points., source: Table 3, metric: test/error, holds: [A-LRN > A - 0.3], least_budget: paper}
  - {text: "Three further 1×1 layers lower net B's top-1 error, and three 3×3 layers lower it more.", source: Table 3, metric: test/error, holds: [C < B, D < C], least_budget: paper}
  - {text: Net B has a lower top-1 error with pairs of 3×3 layers than with a 5×5 layer for each pair., source: section 4.1, metric: test/error, holds: [B < B-5x5], least_budget: paper}
  - {text: VGG-16 has a lower top-1 error when it is trained at random scales than at a fixed one., source: Table 3, metric: test/error, holds: [D jitter < D, D jitter < D 384], least_budget: paper}
  - {text: VGG-16 has a lower top-1 error when it is tested at three scales than at one., source: Table 4, metric: test/error, holds: ["D jitter, 3 scales < D jitter"], least_budget: paper}
  - text: VGG-16 has a lower top-1 error when crops and dense testing are averaged than with either alone.
    source: Table 5
    metric: test/error
    holds: ["D jitter, both < D jitter, crops", "D jitter, both < D jitter, 3 scales"]
    least_budget: paper
  - text: The VGG nets reach the top-1 errors that the paper prints.
    source: Tables 3 to 5
    metric: test/error
    matches: [A, A-LRN, B, C, D, E, D jitter, E jitter, "D jitter, 3 scales", "E jitter, both"]
    tolerance: 1.0

figures:
  depth:
    caption: Table 3 as a plot. Top-1 error against depth.
    panels: [{kind: points, x: depth, metrics: [test/error], lines: {side 256: [A, B, D, E], jitter: [D jitter, E jitter]}}]
