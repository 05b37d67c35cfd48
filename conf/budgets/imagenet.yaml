# No short schedule learns much of ImageNet. These are for trying a recipe out, or for a small folder.
short:
  set: [steps=1000, batch_size=32, machine.micro_batch=null, schedule.ramp=0.25]
  departure: The short budget trains for 1,000 steps of 32 images, with a rate that rises over the first quarter.
demo:
  set: [steps=100, batch_size=16, machine.micro_batch=null, schedule.ramp=0.3]
  departure: The demo budget trains for 100 steps of 16 images, with a rate that rises over the first 30%.
smoke:
  set: [steps=2, batch_size=2, machine.micro_batch=null, optimizer.lr=0.001, data.test_size=2, eval.every=2]
  departure: The smoke budget trains for 2 small steps and tests 2 images. It shows only that the code runs.
