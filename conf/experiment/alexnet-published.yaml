title: Does AlexNet's ten-crop test lower the error of a net that others have trained?
source: Krizhevsky, Sutskever and Hinton, "ImageNet Classification with Deep Convolutional Neural Networks" (NIPS 2012), sections 4.1 and 6
about: >-
  AlexNet is tested on the four corners and the centre of each image's central square, and on their mirrors. Averaging those ten
  predictions lowers the paper's top-1 error from 39.0% to 37.5%. This needs only ImageNet's validation images.
departure: No weights of the paper's net load here, so its protocol is tested on another net, timm's resnet18.tv_in1k.
paper: AlexNet

set: [recipe=published, data=imagenet, "weights=hf:timm/resnet18.tv_in1k"]
seeds: [0]
columns: [test/error, test/top5_error]

rows:
  1 crop:   {set: [eval.crops=1]}
  10 crops: {set: [eval.crops=10, eval.square=true]}

budgets:
  paper: {cost: 3 hours}
  short: {cost: 20 minutes, set: [data.test_size=5000]}
  demo:  {cost: 5 minutes, set: [data.test_size=1300]}
  smoke: {set: [data.test_size=1]}

claims:
  - text: Averaging over AlexNet's ten crops gives a lower top-1 error than the central crop alone.
    answer: "Yes: the top-1 error falls from {1 crop}% on one crop to {10 crops}% on ten."
    source: Section 6
    metric: test/error
    holds: [10 crops < 1 crop]

figures:
  crops:
    caption: Top-1 and top-5 error on one crop and on ten.
    panels: [{kind: bars, metrics: [test/error, test/top5_error], rows: [1 crop, 10 crops], y: Error (%)}]
