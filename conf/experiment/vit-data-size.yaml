title: Does a ViT need more data than a ResNet?
paper: ViT
scaled_down: true
source: After Dosovitskiy et al., "An Image is Worth 16x16 Words" (arXiv 2010.11929), section 4.3, Figs. 3 and 4
about: >-
  A convolution has locality built in, and a transformer must learn it. The paper finds that ResNets win on small training
  sets, and that ViTs overtake them somewhere between 9 and 90 million images. That needs its private JFT-300M. Here a ViT, a
  hybrid with a ResNet stem, and a ResNet of like cost train on 2%, 10% and all of a public set. So the paper's small-data end can
  be checked, and its trend, but none of its numbers and not the crossing itself.
departure: >-
  Every size gets the same steps and settings, as in Fig. 4, and each seed draws its own subsets. Errors are those of the last
  step on the same task, where the paper takes the best few-shot score on another. On CIFAR-10 each net has 20 to 23 million multiply-adds.
revised: >-
  A run of 1,000 steps was limited by its steps and not by its data, and was withdrawn. The short budget now trains four times as long, on the
  small sets only, and without augmentation, so that the nets fit their data. The claims that need all the data now need the full budget.

set: [recipe=vit_cifar]
columns: [test/error, train/error]

rows:
  ViT 2%:      {set: [model=vit, model.size=micro, data.train_size=0.02]}
  ViT 10%:     {set: [model=vit, model.size=micro, data.train_size=0.1]}
  ViT 100%:    {set: [model=vit, model.size=micro, data.train_size=null]}
  hybrid 2%:   {set: [model=vit, model.size=nano, "model.hybrid=[1,1]", model.hybrid_width=0.25, data.train_size=0.02]}
  hybrid 10%:  {set: [model=vit, model.size=nano, "model.hybrid=[1,1]", model.hybrid_width=0.25, data.train_size=0.1]}
  hybrid 100%: {set: [model=vit, model.size=nano, "model.hybrid=[1,1]", model.hybrid_width=0.25, data.train_size=null]}
  ResNet 2%:   {set: [model=bit, "model.blocks=[1,1,1]", model.width=0.25, data.train_size=0.02]}
  ResNet 10%:  {set: [model=bit, "model.blocks=[1,1,1]", model.width=0.25, data.train_size=0.1]}
  ResNet 100%: {set: [model=bit, "model.blocks=[1,1,1]", model.width=0.25, data.train_size=null]}

budgets:
  paper: {cost: 2 days}
  short: {cost: 40 minutes, rows: [ViT 2%, ResNet 2%, ViT 10%, ResNet 10%], set: [augment.pad=0, augment.mirror=false],
          departure: "The images are not augmented, so that the nets fit them within the budget."}
  demo:  {instead: vit-positions}
  smoke: {seeds: [0], rows: [ViT 2%, hybrid 2%, ResNet 2%]}

claims:
  - text: With little data, a ResNet beats a ViT of like cost.
    answer: "Yes. Trained on 10% of the images, a ViT gets {ViT 10%}% of the test set wrong, and a ResNet of like cost {ResNet 10%}%."
    source: Fig. 4
    metric: test/error
    holds: [ResNet 2% < ViT 2%, ResNet 10% < ViT 10%]
    least_budget: short
  - text: "With little data, the ViT's trouble is overfitting: it gets under 5% of its 1,000 training images wrong."
    answer: "The ViT overfits: on 2% of the images its training error is {ViT 2%}%, and its test error {ViT 2% | test/error}%."
    source: Section 4.3
    metric: train/error
    holds: [ViT 2% < 5]
    least_budget: short
  - text: A ResNet's lead over a ViT shrinks as the training set grows from 2% of the images to all.
    source: Figs. 3 and 4
    metric: test/error
    holds: [ViT 100% - ResNet 100% < ViT 2% - ResNet 2%]
    least_budget: paper

figures:
  fig4:
    caption: After Fig. 4. Test error and training error against the size of the training set.
    panels:
      - kind: points
        x: train_examples
        metrics: [test/error]
        lines: &lines
          ViT: [ViT 2%, ViT 10%, ViT 100%]
          hybrid: [hybrid 2%, hybrid 10%, hybrid 100%]
          ResNet: [ResNet 2%, ResNet 10%, ResNet 100%]
      - {kind: points, x: train_examples, metrics: [train/error], lines: *lines}
