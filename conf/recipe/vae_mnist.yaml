# @package _global_
# Kingma and Welling, "Auto-Encoding Variational Bayes", section 5.
#   classics train recipe=vae_mnist model.latent=20     Fig. 2: a test bound near -105 after 1e7 samples
defaults:
  - /model: vae
  - /data: mnist
  - /budgets: vae
  - _self_
  - /task: aevb

samples: 2.5e8  # images seen, where Fig. 2 ends
steps: ${batches:${samples},${batch_size}}
batch_size: 100

optimizer:
  _target_: torch.optim.Adagrad  # the task adds the prior N(0, I) on the parameters
  lr: ${rates.${hydra.runtime.choices.task}}

# Each is the best of 0.01, 0.02 and 0.1 on the training set after 1e5 samples. docs/vae.md has them for other sizes.
rates: {aevb: 0.01, wake_sleep: 0.01, autoencoder: 0.01, mcem: 0.1}

augment: {pad: 0, mirror: false, pixels: binary, resample: true}
eval: {spacing: log, on_train: true, batch_size: 1000}

departures:
  mnist:
    when: [data._target_=classics.data.mnist.MNIST, augment.pixels=binary]
    text: >-
      The paper gives no split or binarisation for MNIST. This uses the official 60,000 and 10,000 images. A pixel is 1
      with probability grey / 256, drawn anew for each training batch unless stated, and once for scoring.
  rate: >-
    The paper picks Adagrad's step from 0.01, 0.02 and 0.1 on early training progress, and does not give
    the winners. Here they are picked on the training set, after 1e5 samples unless that is a tie.
  warm_up:
    when: [optimizer._target_=torch.optim.Adagrad]
    text: >-
      Adagrad is as the paper cites it. The first author's code also holds the weights still for 100 steps, which
      optimizer._target_=classics.tasks.adagrad.Adagrad does.
  initialisation: The paper's N(0, 0.01) initialisation is read as a standard deviation of 0.01.
  training_score: Scores on the training set use its first images, as many as the test set has.
