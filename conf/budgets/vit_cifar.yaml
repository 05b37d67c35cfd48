short:
  set: [steps=4000, batch_size=64, schedule.warm_up=200]
  departure: The short budget trains for 4,000 steps of 64 images, of which 200 warm up.
demo:
  set: [data=digits, steps=400, batch_size=64, schedule.warm_up=40, eval.curve_size=500]
  departure: The demo budget trains for 400 steps of 64 images, of which 40 warm up.
smoke:
  set: [data=digits, steps=2, batch_size=8, schedule.warm_up=1, data.test_size=16, eval.every=2]
  departure: The smoke budget trains for 2 small steps. It shows only that the code runs.
