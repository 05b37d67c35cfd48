title: Which gets more from its compute, a ViT, a hybrid or a ResNet?
paper: ViT
scaled_down: true
source: After Dosovitskiy et al., "An Image is Worth 16x16 Words" (arXiv 2010.11929), section 4.4 and Fig. 5
about: >-
  Pre-trained on JFT-300M, ViTs need two to four times less compute than ResNets for the same accuracy, and hybrids lead only
  at small budgets. JFT is private. This draws the same figure on a small public set, where the paper itself expects ResNets
  to win. So its ViT-against-ResNet result cannot be judged here, and none of its numbers compared.
departure: All nets train for the same steps, so their compute is in proportion to their multiply-adds.

set: [recipe=vit_cifar]
columns: [test/error, train/error]

rows:
  ViT nano/8:    {set: [model=vit, model.size=nano, model.patch=8]}
  ViT nano/4:    {set: [model=vit, model.size=nano, model.patch=4]}
  ViT micro/4:   {set: [model=vit, model.size=micro, model.patch=4]}
  ViT mini/4:    {set: [model=vit, model.size=mini, model.patch=4]}
  hybrid nano:   {set: [model=vit, model.size=nano, "model.hybrid=[1,1]", model.hybrid_width=0.25]}
  hybrid mini:   {set: [model=vit, model.size=mini, "model.hybrid=[1,1]", model.hybrid_width=0.25]}
  ResNet x0.125: {set: [model=bit, "model.blocks=[1,1,1]", model.width=0.125]}
  ResNet x0.25:  {set: [model=bit, "model.blocks=[1,1,1]", model.width=0.25]}
  ResNet x0.5:   {set: [model=bit, "model.blocks=[2,2,2]", model.width=0.5]}

budgets:
  paper: {cost: 4 days}
  short: {cost: 4 hours}
  demo:  {instead: vit-positions}
  smoke: {seeds: [0], rows: [ViT nano/8, hybrid nano, ResNet x0.125]}

claims:
  - {text: "A ViT with smaller patches is better, at about the same number of parameters.",
     answer: "A ViT gains from spending compute on smaller patches: halving their side takes its error from {ViT nano/8}% to {ViT nano/4}%.",
     source: Fig. 8, metric: test/error, holds: [ViT nano/4 < ViT nano/8], least_budget: short}
  - {text: "Among small nets, a hybrid with a ResNet stem beats a ViT of like cost.",
     answer: "Among small nets a hybrid gets {hybrid nano}% wrong, and a ViT of like cost {ViT micro/4}%.",
     source: Fig. 5, metric: test/error, holds: [hybrid nano < ViT micro/4], least_budget: short}
  - {text: A hybrid's lead over a ViT shrinks for larger nets., source: Fig. 5, metric: test/error, holds: [ViT mini/4 - hybrid mini < ViT micro/4 - hybrid nano], least_budget: paper}

figures:
  fig5:
    caption: After Fig. 5. Test error against compute.
    panels:
      - kind: points
        x: multiply_adds
        metrics: [test/error]
        lines:
          ViT: [ViT nano/8, ViT nano/4, ViT micro/4, ViT mini/4]
          hybrid: [hybrid nano, hybrid mini]
          ResNet: [ResNet x0.125, ResNet x0.25, ResNet x0.5]
