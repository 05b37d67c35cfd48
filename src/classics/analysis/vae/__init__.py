"""What Kingma and Welling estimate and draw: bounds, likelihoods and latent spaces."""
