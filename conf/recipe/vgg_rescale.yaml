# @package _global_
# VGG's later stages (section 3.1): a net that was trained at one scale goes on at another.
#   classics train recipe=vgg_rescale weights=RUN "augment.scale=[256,512]"     Table 3: 25.6% and 8.1% for net D
defaults:
  - vgg_imagenet
  - _self_

epochs: 24
optimizer: {lr: 0.001}
schedule: {drops: [0.5, 0.8]}
augment: {scale: [384, 384]}
eval: {scales: [384]}

departures:
  stages:
    when: [epochs=24, optimizer.lr=0.001]
    text: >-
      The paper gives no length for its later stages. Each here takes 24 epochs from a rate of 0.001, with two drops.
