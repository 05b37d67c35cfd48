# Shorter schedules for resnet_cifar. Each warms up: without that, a deep ResNet is still recovering
# from its first steps when a short run ends, and looks as broken as a plain net.
short:
  set: [steps=1600, schedule.ramp=0.25, schedule.hold_steps=0]
  departure: >-
    The short budget trains for 1,600 steps, not 64,000. The rate rises linearly over the first quarter,
    which replaces the paper's warm-up, and drops at the same shares of the run.
demo:
  set: [data=digits, steps=200, optimizer.lr=0.03, schedule.ramp=0.3, schedule.hold_steps=0, eval.curve_size=500]
  departure: >-
    The demo budget trains for 200 steps, not 64,000, at a rate of 0.03, not 0.1. The rate rises linearly
    over the first 30%, which replaces the paper's warm-up, and drops at the same shares of the run.
smoke:
  set: [data=digits, steps=8, batch_size=32, optimizer.lr=0.01, schedule.hold_steps=0]
  departure: The smoke budget trains for 8 small steps. It shows only that the code runs.
