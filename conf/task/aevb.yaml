_target_: classics.tasks.aevb.AEVB
estimator: B     # A (eq. 6), B (eq. 7), or score for the naive gradient of section 2.2
samples: 1       # L, per image
scores: [bound]  # also: likelihood (appendix D), importance, reconstruction, prior_likelihood
