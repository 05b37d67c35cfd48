short:
  set: [steps=3000, batch_size=32, model.width=32, model.blocks=1, optimizer.lr=1e-3, schedule.warm_up=200,
        eval.timesteps=16, data.test_size=256, eval.steps=250]
  departure: >-
    The short budget trains a narrow net for 3,000 steps of 32 images at a rate of 0.001, samples in 250 steps,
    and estimates the bound from 16 of its terms on 256 test images.
demo:
  set: [data=digits, steps=600, batch_size=64, model.width=32, model.blocks=1, "model.multipliers=[1,2]",
        optimizer.lr=2e-3, schedule.warm_up=50, eval.timesteps=16, eval.steps=100, augment.mirror=false]
  departure: The demo budget trains a small net for 600 steps on scikit-learn's 8×8 digits, and samples in 100 steps.
smoke:
  set: [data=digits, steps=2, batch_size=4, model.width=8, model.blocks=1, "model.multipliers=[1,2]",
        schedule.warm_up=1, eval.timesteps=2, eval.steps=4, eval.images=4, data.test_size=4, eval.every=2]
  departure: The smoke budget trains a tiny net for 2 steps on scikit-learn's digits. It shows only that the code runs.
