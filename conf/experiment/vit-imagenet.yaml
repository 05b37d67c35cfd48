title: How far does a ViT get on ImageNet alone?
paper: ViT
source: Dosovitskiy et al., "An Image is Worth 16x16 Words" (arXiv 2010.11929), Tables 3 and 5; Beyer, Zhai and Kolesnikov, "Better plain ViT baselines for ImageNet-1k" (arXiv 2205.01580)
about: >-
  The paper's best results need JFT-300M, a private set, and cannot be rerun. On ImageNet alone its ViTs trail ResNets, and
  Large is worse than Base. Its figures there include fine-tuning at 384 pixels, so only the "384" rows can be held against
  them. Beyer et al. later trained a small ViT nearly as far in 90 epochs. Errors are 100 less the papers' accuracies.

set: [recipe=vit_imagenet]
columns: [test/error, test/top5_error]

rows:
  B/32: {set: [model.size=B, model.patch=32]}
  B/16: {set: [model.size=B, model.patch=16]}
  L/32: {set: [model.size=L, model.patch=32]}
  L/16: {set: [model.size=L, model.patch=16]}
  B/32, 384: {weights: B/32, set: &finetune [recipe=vit_finetune, data=imagenet], paper: {test/error: 26.62}}
  B/16, 384: {weights: B/16, set: *finetune, paper: {test/error: 22.09}}
  L/32, 384: {weights: L/32, set: *finetune, paper: {test/error: 28.84}}
  L/16, 384: {weights: L/16, set: *finetune, paper: {test/error: 23.47}}
  S/16: {set: [recipe=vit_s16, model.size=S, model.patch=16], paper: {test/error: 23.5}}
  S/16, no RandAugment or mixup: {set: [recipe=vit_s16, model.size=S, model.patch=16, augment.randaugment=null, task.mixup=null], baseline: S/16, paper: {test/error: 26.4}}
  nano/32: {set: [recipe=vit_s16, model.size=nano, model.patch=32], note: A tiny net for trying the recipes out. It is in neither paper.}
  nano/32, 384: {weights: nano/32, set: *finetune}

budgets:
  paper: {cost: 35 years, rows: ["B/32, 384", "B/16, 384", "L/32, 384", "L/16, 384", S/16, "S/16, no RandAugment or mixup"]}
  short: {instead: vit-published}
  demo:  {instead: vit-positions}
  smoke: {seeds: [0], rows: ["nano/32, 384"]}

claims:
  - {text: "Trained on ImageNet alone, ViT-Large is worse than ViT-Base.",
     answer: "Not as far as its size suggests: ViT-L/16 gets {L/16, 384}% wrong, and the smaller ViT-B/16 {B/16, 384}%.",
     source: Fig. 3, metric: test/error, holds: ["L/16, 384 > B/16, 384", "L/32, 384 > B/32, 384"], least_budget: paper}
  - {text: Patches of 16 pixels beat patches of 32., source: Table 5, metric: test/error, holds: ["B/16, 384 < B/32, 384", "L/16, 384 < L/32, 384"], least_budget: paper}
  - {text: "Trained on ImageNet alone, the four ViTs reach the paper's errors.", source: Table 5, metric: test/error, matches: ["B/32, 384", "B/16, 384", "L/32, 384", "L/16, 384"], tolerance: 1.5}
  - {text: "ViT-S/16 reaches Beyer et al.'s errors, with and without its augmentation.", ours: true, metric: test/error, matches: [S/16, "S/16, no RandAugment or mixup"], tolerance: 0.7}

figures:
  curves:
    caption: Pre-training at 224 pixels.
    panels: [{kind: curves, metrics: [train/error, test/error], rows: [B/32, B/16, L/32, L/16, S/16, nano/32]}]
