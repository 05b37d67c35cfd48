# @package _global_
model:
  _target_: classics.models.vae.VAE
  latent: 20
  hidden: 500
  decoder: bernoulli  # or gaussian, with a learned variance

catalogue:
  recipe: vae_mnist
