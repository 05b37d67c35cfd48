title: Does a ViT need position embeddings, and does their kind matter?
paper: ViT
scaled_down: true
source: After Dosovitskiy et al., "An Image is Worth 16x16 Words" (arXiv 2010.11929), appendix D.4 and Table 8
about: >-
  Without position embeddings, a ViT sees a bag of patches. In Table 8, five-shot ImageNet accuracy is 61.4% with none,
  64.2% with one learned vector for each patch (1-D), and 64.0% with one for each row and column (2-D). Those nets were
  pre-trained on the private JFT-300M, so only the order can be compared here, and not the numbers.
departure: The paper also tries relative positions. Fixed sines and cosines, from Beyer et al., take their place.
revised: The demo first trained for 400 steps, after which the errors were still falling steeply.

set: [recipe=vit_cifar, model.size=micro, "measure=[positions]"]
columns: [test/error, train/error]

rows:
  none:    {set: [model.positions=none]}
  1-D:     {set: [model.positions=1d]}
  2-D:     {set: [model.positions=2d]}
  sin-cos: {set: [model.positions=sincos]}

budgets:
  paper: {cost: 12 hours}
  short: {cost: 30 minutes, rows: &learned [none, 1-D, 2-D], set: [data.train_size=5000], departure: "The nets train on 5,000 images, which they can fit within the budget."}
  demo:  {cost: 3 minutes, rows: *learned, set: [model.size=nano, model.patch=2, steps=1200],
          departure: "The ViT is tiny, cuts each digit into 16 patches of 2×2 pixels, and trains for 1,200 steps in place of the budget's 400."}
  smoke: {seeds: [0]}

claims:
  - text: "A ViT needs position embeddings: without them its test error is higher than with learned ones of either kind."
    answer: "It needs them. As a bag of patches a ViT gets {none}% of the test images wrong, and with one learned vector for each position {1-D}%."
    source: Table 8
    metric: test/error
    holds: [1-D < none, 2-D < none]
  - text: "The kind of position embedding hardly matters: 1-D and 2-D differ by under half of what 1-D gains over none."
    answer: "Their kind hardly matters: told about rows and columns, the ViT gets {2-D}% wrong."
    source: Table 8
    metric: test/error
    holds: [1-D - 2-D < 0.5 * none - 0.5 * 1-D, 2-D - 1-D < 0.5 * none - 0.5 * 1-D]

figures:
  curves:
    caption: >-
      Test error during training, and what the 1-D positions have learned. Each tile is one patch's cosine similarity to all
      patches, from −1 (purple) to 1 (yellow).
    panels:
      - {kind: curves, metrics: [test/error], rows: [none, 1-D, 2-D, sin-cos]}
      - {kind: image, metrics: [positions], rows: [1-D], x: Patch column, y: Patch row}
