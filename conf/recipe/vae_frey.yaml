# @package _global_
# Kingma and Welling, "Auto-Encoding Variational Bayes", section 5. All else is as for MNIST.
#   classics train recipe=vae_frey model.latent=10     Fig. 2: a test bound near 1310 after 1e8 samples
defaults:
  - vae_mnist
  - override /data: frey
  - _self_

model: {latent: 10, hidden: 200, decoder: gaussian}
samples: 1.0e8

rates: {aevb: 0.01, wake_sleep: 0.01, autoencoder: 0.01, mcem: 0.01}  # only the first two were picked

augment: {pixels: grey}

departures:
  frey:
    when: [data._target_=classics.data.frey.Frey]
    text: >-
      The paper gives no split or pixel scale for Frey Face. One fixed shuffle gives 1,665 training and 300 test frames.
      Pixels are divided by 255, and the bound is a log-density on that scale.
