title: Does a ViT need position embeddings, and does their kind matter?
source: After Dosovitskiy et al., "An Image is Worth 16x16 Words" (arXiv 2010.11929), appendix D.4 and Table 8
about: >-
  Without position embeddings, a ViT sees a bag of patches. In Table 8, five-shot ImageNet accuracy is 61.4% with none,
  64.2% with one learned vector for each patch (1-D), and 64.0% with one for each row and column (2-D). Those nets were
  pre-trained on the private JFT-300M, so only the order can be compared here, and not the numbers.
departure: The paper also tries relative positions. Fixed sines and cosines, from Beyer et al., take their place.

set: [recipe=vit_cifar, model.size=micro, "measure=[few_shot,positions]"]
columns: [test/error, few_shot/error]

rows:
  none:    {set: [model.positions=none]}
  1-D:     {set: [model.positions=1d]}
  2-D:     {set: [model.positions=2d]}
  sin-cos: {set: [model.positions=sincos]}

budgets:
  paper: {cost: 12 hours}
  short: {cost: 12 minutes}
  demo:  {cost: 2 minutes}
  smoke: {seeds: [0]}

claims:
  - {text: Having positions matters., source: Table 8, metric: test/error, holds: [1-D < none, 2-D < none], least_budget: short}
  - text: "Their kind hardly does: 1-D and 2-D differ by under half of what 1-D gains over none."
    source: Table 8
    metric: test/error
    holds: [1-D - 2-D < 0.5 * none - 0.5 * 1-D, 2-D - 1-D < 0.5 * none - 0.5 * 1-D]
    least_budget: short

figures:
  curves:
    caption: Test error during training (left), and each learned 1-D position's similarity to all others (right).
    panels:
      - {kind: curves, metrics: [test/error], rows: [none, 1-D, 2-D, sin-cos]}
      - {kind: image, metrics: [positions], rows: [1-D]}
