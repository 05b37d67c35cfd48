# A plain autoencoder, with no noise and no prior on its codes.
_target_: classics.tasks.autoencoder.Autoencoder
scores: [reconstruction, prior_likelihood]  # what is tested
