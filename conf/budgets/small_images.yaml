short:
  set: [steps=1500, batch_size=64, schedule.ramp=0.25]
  departure: The short budget trains for 1,500 steps of 64 images, with a rate that rises over the first quarter.
demo:
  set: [data=digits, steps=200, batch_size=64, schedule.ramp=0.3, eval.curve_size=500]
  departure: The demo budget trains for 200 steps of 64 images, with a rate that rises over the first 30%.
smoke:
  set: [data=digits, steps=2, batch_size=8, optimizer.lr=0.001, data.test_size=16, eval.every=2]
  departure: The smoke budget trains for 2 small steps. It shows only that the code runs.
