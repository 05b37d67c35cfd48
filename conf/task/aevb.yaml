# Auto-encoding variational Bayes, the VAE paper's Algorithm 1.
_target_: classics.tasks.aevb.AEVB
estimator: B     # A (eq. 6), B (eq. 7), or score for the naive gradient of section 2.2
samples: 1       # L, the codes drawn for each image
scores: [bound]  # what is tested. Also: reconstruction_error, kl, likelihood, and others in docs/vae.md
