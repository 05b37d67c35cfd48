# @package _global_
# The wake-sleep algorithm, the VAE paper's baseline.
task:
  _target_: classics.tasks.wake_sleep.WakeSleep
  scores: [bound]  # what is tested

departures:
  wake_sleep: >-
    Wake-sleep updates both nets at once, so the sleep phase dreams with the decoder of one step earlier.
    Its bound is estimated like AEVB's, with the exact KL term.
