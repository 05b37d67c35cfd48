# @package _global_
# Trained weights go on learning on your data, with a new head if its classes are others. This is no paper's recipe.
#   classics train weights=hf:timm/resnet18.a1_in1k data=folder data.root=photos
defaults:
  - /task: classifier
  - /budgets: vit
  - _self_
  - /data: folder

model: {_target_: null}  # the weights bring it, and their image size, pixels and test protocol
steps: 300
batch_size: 32

# Published nets differ widely in the scale of their features, so that no one rate of SGD suits them all.
optimizer: {_target_: torch.optim.AdamW, lr: 1.0e-4, weight_decay: 0.01}
task: {clip: 1.0, decay: kernels, head_rate: 0.01}  # the head starts from zero
schedule: {_target_: classics.tasks.schedules.WarmUp, warm_up: 10, decay: cosine}

augment: {crop: area, area: 0.5, mirror: true}
