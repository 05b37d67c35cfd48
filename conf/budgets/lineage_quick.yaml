short:
  set: [epochs=15]
  departure: The short budget trains for 15 epochs.
demo:
  set: [data=digits, steps=600, batch_size=32, schedule.warm_up=30]
  departure: The demo budget trains for 600 steps of 32 images.
smoke:
  set: [data=digits, steps=2, batch_size=8, schedule.warm_up=1, data.test_size=16, eval.every=2]
  departure: The smoke budget trains for 2 small steps. It shows only that the code runs.
