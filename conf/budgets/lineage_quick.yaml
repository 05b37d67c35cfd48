short:
  set: [epochs=15]
  departure: The short budget trains for 15 epochs.
demo:
  set: [data=digits, steps=400, batch_size=64, optimizer.lr=0.003, schedule.warm_up=30, eval.curve_size=500]
  departure: >-
    The demo budget trains for 400 steps of 64 images. Every net has a learning rate of 0.003, since at 0.001 the deeper ones
    did not fit their training images in a pilot.
smoke:
  set: [data=digits, steps=2, batch_size=8, schedule.warm_up=1, data.test_size=16, eval.every=2]
  departure: The smoke budget trains for 2 small steps. It shows only that the code runs.
