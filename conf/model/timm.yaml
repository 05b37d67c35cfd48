# @package _global_
# Any architecture of timm, with fresh weights: model=timm model.name=resnet10t. Needs the timm extra.
model:
  _target_: classics.models.from_timm.Timm
  name: ???      # one of timm.list_models()
  options: null  # further arguments of timm.create_model, as +model.options.drop_path_rate=0.1

catalogue:
  recipe: resnet_cifar
  recipe_for_photos: resnet_imagenet
