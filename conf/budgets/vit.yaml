# For every recipe with the WarmUp schedule and large images.
short:
  set: [steps=300, batch_size=32, machine.micro_batch=16, schedule.warm_up=30]
  departure: The short budget trains for 300 steps of 32 images, of which 30 warm up.
demo:
  set: [steps=30, batch_size=16, machine.micro_batch=16, schedule.warm_up=3]
  departure: The demo budget trains for 30 steps of 16 images, of which 3 warm up.
smoke:
  set: [steps=2, batch_size=2, machine.micro_batch=null, schedule.warm_up=1, data.test_size=2, eval.every=2]
  departure: The smoke budget trains for 2 small steps and tests 2 images. It shows only that the code runs.
