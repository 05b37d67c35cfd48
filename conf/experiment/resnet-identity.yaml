title: Why is it hard for plain layers to change nothing, and easy for residual blocks?
source: An extension of He, Zhang, Ren and Sun, "Deep Residual Learning for Image Recognition" (arXiv 1512.03385), section 3.1
about: >-
  A deeper net would be as good as a shallow one if its further layers only passed their input on. The paper guesses that plain layers
  find this hard: together they must undo all that each one does. A residual block gives x + F(x), so it only has to shrink F to zero.
  Here the first stage of each net is trained for nothing but to copy its input. An error of 100% is as bad as always giving the mean.
departure: >-
  The paper states this as a hypothesis and does not test it. Each stack is trained for 150 steps of SGD with momentum at learning
  rates of 0.01, 0.1 and 1, and its lowest training error counts.
paper: ResNet
ours: true
revised: The first claim was added after the others had been judged. Those, and the training, are as they were.

set: [recipe=published, +model=cifar_resnet, data=digits, batch_size=16, data.test_size=16, "measure=[identity]"]
columns: [identity/zero_weights_error, identity/error, identity/learning_rate]

rows:
  2 plain layers:     {set: [model.shortcut=none, model.depth=8],  color: orange, facts: {layers: 2}}
  6 plain layers:     {set: [model.shortcut=none, model.depth=20], color: purple, facts: {layers: 6}}
  18 plain layers:    {set: [model.shortcut=none, model.depth=56], color: black,  facts: {layers: 18}}
  2 residual layers:  {set: [model.shortcut=A, model.depth=8],     color: sky,    facts: {layers: 2}}
  6 residual layers:  {set: [model.shortcut=A, model.depth=20],    color: green,  facts: {layers: 6}}
  18 residual layers: {set: [model.shortcut=A, model.depth=56],    color: blue,   facts: {layers: 18}}

budgets:
  paper: {cost: 1 minute}
  short: {cost: 1 minute}
  demo:  {cost: 1 minute}
  smoke: {seeds: [0], rows: [2 plain layers, 2 residual layers], set: [batch_size=2]}

claims:
  - text: With all their weights at zero, residual blocks copy their input exactly, and plain layers erase it.
    answer: >-
      For residual blocks the identity is free: with all weights at zero, 18 layers copy their input with an error of
      {18 residual layers}%, where plain layers erase it ({18 plain layers}%).
    metric: identity/zero_weights_error
    holds: [18 residual layers < 0.001, 18 plain layers > 100]
  - text: The more plain layers a stack has, the worse it learns to copy its input.
    answer: "Plain layers must undo each other, which gets harder with depth: the copy's error is {2 plain layers}% with 2 of them, and {18 plain layers}% with 18."
    metric: identity/error
    holds: [6 plain layers > 2 plain layers, 18 plain layers > 6 plain layers]
  - text: At every depth, residual blocks learn to copy their input with under a tenth of the error of plain layers.
    answer: Training finds that too, and 18 residual layers get to {18 residual layers}%.
    metric: identity/error
    holds: [10 * 2 residual layers < 2 plain layers, 10 * 6 residual layers < 6 plain layers, 10 * 18 residual layers < 18 plain layers]

figures:
  copying:
    caption: The error of the copy during training, for the first seed, and at the end against depth.
    panels:
      - kind: series
        metrics: [identity/curve]
        rows: [2 plain layers, 18 plain layers, 2 residual layers, 18 residual layers]
        x: Step
        y: Squared error (% of the input's variance)
        log: true
      - kind: points
        x: layers
        y: Squared error (% of the input's variance)
        metrics: [identity/error]
        lines: {Plain: [2 plain layers, 6 plain layers, 18 plain layers], Residual: [2 residual layers, 6 residual layers, 18 residual layers]}
