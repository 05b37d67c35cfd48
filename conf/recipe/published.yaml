# @package _global_
# For the rows of an experiment that only test and measure the `weights` that they name.
defaults:
  - /task: classifier
  - _self_
  - /data: cifar10

model: {_target_: null}
steps: 0
batch_size: 16
budgets: {short: {}, demo: {}, smoke: {}}
