# Denoising diffusion, the DDPM paper's Algorithm 1.
_target_: classics.tasks.ddpm.Denoising
loss: simple   # eq. 14, or bound for eq. 5
clip: null     # the gradient's largest norm
average: null  # the decay of a moving average of the weights, which is then what is tested and saved
