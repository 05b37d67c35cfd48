# @package _global_
# Dosovitskiy et al., "An Image is Worth 16x16 Words", section 3.2 and Table 4: transfer at a higher resolution.
#   classics train recipe=vit_finetune weights=hf:google/vit-base-patch16-224     Table 5: 98.95% from ImageNet-21k
defaults:
  - /task: classifier
  - /budgets: vit
  - _self_
  - /data: cifar10

model: {_target_: null, head: linear, dropout: 0.0}  # the weights bring the rest
new_head: true   # it starts at zero
image_size: 384  # the patches keep their size, and the positions are interpolated in 2-D
steps: ${oc.select:lengths.${hydra.runtime.choices.data},500}
lengths: {imagenet: 20000, cifar10: 10000}
batch_size: 512
machine: {micro_batch: 16}

optimizer: {_target_: torch.optim.SGD, lr: 0.01, momentum: 0.9}
task: {clip: 1.0}
schedule: {_target_: classics.tasks.schedules.WarmUp, warm_up: "${if:${at_least:${steps},1000},500,100}", decay: cosine}

augment: {crop: area, area: 0.05, mirror: true, pixels: signed}
eval: {crops: whole}

departures:
  rate:
    when: [optimizer.lr=0.01]
    text: The rate is 0.01. The paper picks it from four on held-out training images, and does not print the winners.
  code:
    when: [augment.area=0.05, eval.crops=whole]
    text: >-
      As in the authors' code, the rate warms up, crops take 5% to 100% of the area, and the test sees the whole image,
      resized to a square.
