# @package _global_
# A recipe that other models share sets its ViT's defaults under `vit`.
model:
  _target_: classics.models.vit.ViT
  size: ${oc.select:vit.size,B}            # B, L, H; Ti, S; and for 32 pixels nano, micro, mini
  patch: ${oc.select:vit.patch,16}         # in pixels of the image
  hybrid: null                             # a ResNet stem's blocks by stage: R50 is [3,4,9] for /16, [3,4,6,3] for /32
  hybrid_width: 1.0
  pool: token                              # or average
  positions: 1d                            # none, 1d, 2d or sincos
  head: ${oc.select:vit.head,linear}       # or tanh, for pre-training
  dropout: ${oc.select:vit.dropout,0.0}

catalogue:
  recipe: vit_cifar
  recipe_for_photos: vit_imagenet
  listed:
    imagenet:
      - {size: S, patch: 16}
      - {size: B, patch: 32}
      - {size: B, patch: 16}
      - {size: L, patch: 32}
      - {size: L, patch: 16}
      - {size: H, patch: 14}
      - {size: B, patch: 16, hybrid: [3, 4, 9]}
    cifar10: [{size: mini, patch: 4}]
