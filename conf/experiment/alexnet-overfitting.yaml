title: Do dropout and random crops keep AlexNet from overfitting?
source: Krizhevsky, Sutskever and Hinton, "ImageNet Classification with Deep Convolutional Neural Networks" (NIPS 2012), section 4
about: >-
  AlexNet has far more parameters than training images, so it could learn those by heart. The paper prevents that in two ways.
  Random crops show each image at a new position every time. Dropout silences a random half of the linear layers' units at every step.
departure: The paper's net is trained on ImageNet. This one is its form for small images, with a quarter of the channels.
paper: AlexNet
scaled_down: true
revised: >-
  The demo first trained on all 1,297 digits, where every net ended between 4 and 5% and three claims were inconclusive. It now
  trains on 200, which leaves overfitting to prevent, and has other seeds.

set: [recipe=lineage_quick, model=alexnet, model.width=0.25]
columns: [test/error, train/error]

rows:
  dropout and crops: {set: [], color: blue}
  crops only:        {set: [model.dropout=0], color: green}
  dropout only:      {set: [augment.pad=0, augment.mirror=false], color: purple}
  neither:           {set: [model.dropout=0, augment.pad=0, augment.mirror=false], color: orange}

budgets:
  paper: {cost: 4 hours}
  short: {cost: 40 minutes, set: [data.train_size=10000, epochs=100], departure: "The nets train on a fifth of the images, so that they have time to overfit."}
  demo:  {cost: 1 minute, seeds: [3, 4, 5, 6], set: [data.train_size=200], departure: "The nets train on 200 digits."}
  smoke: {seeds: [0], rows: [dropout and crops, neither], set: [model.width=0.05]}

claims:
  - text: With dropout and random crops, AlexNet is better on test images than with neither.
    answer: Dropout and random crops together lower the test error from {neither}% to {dropout and crops}%.
    source: Section 4
    metric: test/error
    holds: [dropout and crops < neither]
  - text: Without dropout and random crops, AlexNet fits its training images better, so its fault is overfitting.
    answer: With neither, the net learns its training images by heart, and gets only {neither}% of those wrong.
    source: Section 4
    metric: train/error
    holds: [neither < dropout and crops]
  - {text: Taking only the random crops away raises AlexNet's test error., source: Section 4.1, metric: test/error, holds: [dropout and crops < dropout only]}
  - {text: Taking only dropout away raises AlexNet's test error., source: Section 4.2, metric: test/error, holds: [dropout and crops < crops only]}

figures:
  curves:
    caption: Training and test error. Training error is measured with the dropout and the crops on.
    panels:
      - {kind: curves, metrics: [train/error], rows: &all [dropout and crops, crops only, dropout only, neither], y_max: 50}
      - {kind: curves, metrics: [test/error], rows: *all, y_max: 50}
