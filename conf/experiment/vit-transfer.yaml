title: Does a pre-trained ViT transfer to CIFAR-10?
paper: ViT
source: Dosovitskiy et al., "An Image is Worth 16x16 Words" (arXiv 2010.11929), Table 5
about: >-
  The paper never trains on CIFAR-10 from scratch. It gives a pre-trained net a new head, enlarges the images to 384 pixels and
  fine-tunes. Table 5 has one CIFAR-10 figure for each pre-training set: 98.13% accuracy from ImageNet, 98.95% from
  ImageNet-21k, and 99.00% from the private JFT-300M. Only the second has public weights that come near its conditions.
departure: >-
  google/vit-base-patch16-224 was pre-trained on ImageNet-21k and then fine-tuned on ImageNet, a step that the paper's
  CIFAR-10 net did not have. The frozen row, a linear fit on five images a class, is not in Table 5.

set: ["weights=hf:google/vit-base-patch16-224"]
columns: [test/error, few_shot/error]

rows:
  B/16 fine-tuned: {set: [recipe=vit_finetune], paper: {test/error: 1.05}}
  B/16 frozen:     {set: [recipe=published, "measure=[few_shot]"], seeds: [0]}

budgets:
  paper: {cost: 3 months}
  short: {cost: 1 hour, set: [image_size=224, data.test_size=1000], departure: "Images have 224 pixels, not 384, and the first 1,000 are tested."}
  demo:  {cost: 2 minutes, seeds: [0], set: [image_size=128, data.test_size=200], departure: "Images have 128 pixels, not 384, and the first 200 are tested."}
  smoke: {seeds: [0], set: [data=digits, image_size=32, data.test_size=2, eval.shots=1]}

claims:
  - {text: "Fine-tuned on CIFAR-10, ViT-B/16 from ImageNet-21k reaches the paper's error of 1.05%.", source: Table 5, metric: test/error, matches: [B/16 fine-tuned], tolerance: 0.3}
  - {text: A briefly fine-tuned ViT beats the 6.61% of a ResNet-110 trained from scratch on CIFAR-10., ours: true, metric: test/error, holds: [B/16 fine-tuned < 6.61], least_budget: short}
  - text: "A pre-trained ViT's features transfer: a linear fit on five images a class gets most of CIFAR-10 right."
    answer: "Yes. With the net frozen and only five training images a class, a linear fit gets {B/16 frozen}% of CIFAR-10 wrong."
    ours: true
    metric: few_shot/error
    over: images
    holds: [B/16 frozen < 50]

figures:
  curves:
    caption: Training and test error during fine-tuning.
    panels: [{kind: curves, metrics: [train/error, test/error], rows: [B/16 fine-tuned]}]
