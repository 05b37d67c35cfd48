title: Does a ViT gain from more pixels and smaller patches?
paper: ViT
source: Dosovitskiy et al., "An Image is Worth 16x16 Words" (arXiv 2010.11929), section 3.2 and Table 5
about: >-
  A ViT's patches keep their size, so a larger image is a longer sequence. The paper pre-trains at 224 pixels, stretches the grid of
  position embeddings, and fine-tunes at 384. Its authors published those nets, pre-trained on ImageNet-21k, and this tests them on
  ImageNet's validation set. A row's name gives the net's size, its patches' side, and its input's. Errors are 100 less Table 5's accuracies.
departure: The net at 224 pixels was fine-tuned on ImageNet at that size, and is not in Table 5.

set: [recipe=published, data=imagenet, eval.precision=auto]
seeds: [0]
columns: [test/error, test/top5_error]

rows:
  B/16 at 224: {set: ["weights=hf:google/vit-base-patch16-224"]}
  B/16 stretched to 384: {set: ["weights=hf:google/vit-base-patch16-224", image_size=384], note: "The weights for 224 pixels, with positions interpolated and no fine-tuning."}
  B/16 at 384: {set: ["weights=hf:google/vit-base-patch16-384"], paper: {test/error: 16.03}}
  B/32 at 384: {set: ["weights=hf:google/vit-base-patch32-384"], paper: {test/error: 18.72}}
  L/16 at 384: {set: ["weights=hf:google/vit-large-patch16-384"], paper: {test/error: 14.85}}
  L/32 at 384: {set: ["weights=hf:google/vit-large-patch32-384"], paper: {test/error: 19.01}}

budgets:
  paper: {cost: 2 days}
  short: {cost: 30 minutes, rows: [B/16 at 224, B/16 stretched to 384, B/16 at 384], set: [data.test_size=2000],
          departure: "The short budget tests at most the first 2,000 validation images."}
  demo:  {instead: vit-inspect}
  smoke: {rows: [B/16 at 224], set: [data=digits, data.test_size=2]}

claims:
  - text: A ViT that is fine-tuned at 384 pixels beats one that is fine-tuned at 224.
    answer: "Yes. ViT-B/16 gets {B/16 at 384}% of the images wrong when fine-tuned at 384 pixels, and {B/16 at 224}% at 224."
    source: Section 3.2
    metric: test/error
    holds: [B/16 at 384 < B/16 at 224]
  - text: "A larger image needs fine-tuning: with its positions only interpolated, a ViT is worse at 384 pixels than one that was fine-tuned there."
    answer: "With the weights for 224 pixels only stretched to 384, the error is {B/16 stretched to 384}%."
    ours: true
    metric: test/error
    holds: [B/16 at 384 < B/16 stretched to 384]
  - text: Patches of 16 pixels beat patches of 32, at about the same number of parameters.
    answer: "Patches of 32 pixels, in place of 16, raise ViT-B's error from {B/16 at 384}% to {B/32 at 384}%."
    source: Table 5
    metric: test/error
    holds: [B/16 at 384 < B/32 at 384, L/16 at 384 < L/32 at 384]
  - text: After pre-training on ImageNet-21k, ViT-L/16 beats ViT-B/16.
    source: Table 5
    metric: test/error
    holds: [L/16 at 384 < B/16 at 384]
  - text: The four published nets for 384 pixels have the ImageNet errors of Table 5.
    source: Table 5
    metric: test/error
    matches: [B/16 at 384, B/32 at 384, L/16 at 384, L/32 at 384]
    tolerance: 0.5

figures:
  errors:
    caption: Each published net's error on ImageNet's validation images.
    panels: [{kind: bars, metrics: [test/error], rows: [B/16 at 224, B/16 stretched to 384, B/16 at 384, B/32 at 384, L/16 at 384, L/32 at 384]}]
