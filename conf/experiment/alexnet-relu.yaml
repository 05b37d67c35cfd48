title: Do ReLUs learn faster than tanh units?
source: Krizhevsky, Sutskever and Hinton, "ImageNet Classification with Deep Convolutional Neural Networks" (NIPS 2012), section 3.1 and Fig. 1
about: >-
  A tanh unit flattens out for large inputs, and its gradient with it. A ReLU, max(0, x), does not. The paper trains a
  four-layer net on CIFAR-10 with each, and finds that ReLUs reach 25% training error six times sooner.
departure: >-
  The paper does not specify its net, and says that the size of the effect depends on it. This one has three 5×5 layers and a linear one,
  reads pixels of unit variance, and has no regularisation or augmentation. As in the paper, each activation has the constant learning
  rate that reaches 25% soonest: here the best of 0.005, 0.01 and 0.02, on a seed that is not among those below.
paper: AlexNet
scaled_down: true
revised: >-
  An earlier design picked each learning rate by the loss after 600 steps. That gave tanh 0.03, at which it stalls, and a "reproduced"
  that was false and is withdrawn. The search for the present rates had already shown the two activations level.

set: [recipe=lineage_cifar, model=four_layer, "schedule.drops=[]", schedule.ramp=0, optimizer.weight_decay=0,
      augment.pad=0, augment.mirror=false, "departures.recipe=''"]
columns: [train/error<25, train/error, test/error]

rows:
  ReLU: {set: [model.activation=relu, optimizer.lr=0.01], color: blue, paper: {train/error<25: ~2300}}
  tanh: {set: [model.activation=tanh, optimizer.lr=0.02], color: orange, paper: {train/error<25: ~14000}}

budgets:
  paper: {cost: 30 minutes, set: [steps=16000, eval.every=250, eval.curve_size=1000]}
  short: {cost: 6 minutes, set: [steps=2500, batch_size=128, eval.every=250, eval.curve_size=1000, "+departures.budget=''"],
          departure: "This trains for 2,500 steps of 128 images, where the paper's figure runs to about 16,000."}
  demo:  {instead: alexnet-overfitting}
  smoke: {seeds: [0]}

claims:
  - text: ReLUs reach 25% training error at least three times sooner than tanh units.
    answer: "Yes: ReLUs reach 25% training error after {ReLU} steps, and tanh units after {tanh}."
    source: Section 3.1
    metric: train/error<25
    holds: [tanh > 3 * ReLU]
    least_budget: short
  - {text: ReLUs reach 25% training error sooner than tanh units., source: Fig. 1, metric: train/error<25, holds: [ReLU < tanh], least_budget: short}

figures:
  fig1:
    caption: After Fig. 1. Training error with ReLUs and with tanh units. An epoch is 391 steps.
    panels: [{kind: curves, metrics: [train/error], rows: [ReLU, tanh], dashed: [tanh], y_max: 60}]
