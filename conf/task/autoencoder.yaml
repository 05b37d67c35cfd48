_target_: classics.tasks.autoencoder.Autoencoder
scores: [reconstruction, prior_likelihood]
