short:
  set: [steps=1000, batch_size=64, schedule.warm_up=100]
  departure: The short budget trains for 1,000 steps of 64 images, of which 100 warm up.
demo:
  set: [data=digits, steps=200, batch_size=64, schedule.warm_up=20]
  departure: The demo budget trains for 200 steps of 64 images, of which 20 warm up.
smoke:
  set: [data=digits, steps=2, batch_size=8, schedule.warm_up=1, data.test_size=16, eval.every=2]
  departure: The smoke budget trains for 2 small steps. It shows only that the code runs.
