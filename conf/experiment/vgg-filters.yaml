title: Do two 3×3 layers beat one 5×5?
source: Simonyan and Zisserman, "Very Deep Convolutional Networks for Large-Scale Image Recognition" (arXiv 1409.1556), sections 2.3 and 4.1
about: >-
  Two 3×3 layers see as much of the image as one 5×5 layer, at about the same cost, and have one more non-linearity between them.
  The paper swaps each pair in its net B for a 5×5 layer, and finds the error 7% higher.
departure: >-
  The paper's comparison is on ImageNet. This one uses VGG's 32-pixel form, with a quarter of the channels.
  Its linear layers are so narrow that they get no dropout.
paper: VGG
scaled_down: true
revised: The counted claim was added after the other had been inconclusive at the demo budget.

set: [recipe=lineage_quick, model=vgg, model.width=0.25, model.dropout=0]
columns: [test/error, train/error, multiply_adds]

rows:
  two 3x3: {set: [model.configuration=B], color: blue}
  one 5x5: {set: [model.configuration=B-5x5], color: orange}
  VGG-16: {set: [model.configuration=D, steps=0, "measure=[stacks]"], seeds: [0], note: "It is not trained, and only its layers are counted."}

budgets:
  paper: {cost: 2 hours}
  short: {cost: 15 minutes, set: [epochs=20]}
  demo:
    cost: 1 minute
    seeds: [0, 1, 2, 3]
    set: [image_size=16, augment.pad=2]
    departure: The digits are enlarged to 16 pixels, so that each of VGG's first four pools has something to halve, and shifted by up to 2.
  smoke: {seeds: [0], set: [model.width=0.05]}

claims:
  - text: One 5×5 layer has over a third more weights than the two 3×3 layers that see as much of the image.
    answer: In weights they do, since one 5×5 layer has {VGG-16}% more than the two 3×3 layers that see as far.
    source: Section 2.3
    metric: stacks/extra_for_two
    counted: true
    holds: [VGG-16 > 33.4]
  - text: A net with pairs of 3×3 layers has a lower test error than the same net with a 5×5 layer for each pair.
    answer: "The net with pairs of 3×3 layers gets {two 3x3}% of the test images wrong, and that with 5×5 layers {one 5x5}%."
    source: Section 4.1
    metric: test/error
    holds: [two 3x3 < one 5x5]

figures:
  curves:
    caption: Training and test error.
    panels:
      - {kind: curves, metrics: [train/error], rows: &both [two 3x3, one 5x5]}
      - {kind: curves, metrics: [test/error], rows: *both}
