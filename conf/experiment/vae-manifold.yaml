title: What does a VAE's latent space look like, and why is an autoencoder's not enough?
paper: VAE
ours: true
source: Kingma and Welling, "Auto-Encoding Variational Bayes" (arXiv 1312.6114), Figs. 4 and 5
about: >-
  A VAE's KL term keeps its codes close to a standard normal prior, so any code drawn from that prior decodes to
  a plausible image. A plain autoencoder has the same nets and no such term: it can reconstruct, but nothing says
  where its codes lie. The number in a row's name is its latent size.
departure: >-
  The autoencoder is not in the paper, so the claims here follow from the method and are not the paper's own.
  Pictures show the decoder's means for the first seed. The likelihood of random codes averages over 5,000 of them,
  which is accurate only with 2 latents.
revised: After 1e6 samples the manifold showed only four blurred digits. Training was then lengthened, the learning rates were picked by size, and the claim on ten digits was added.

set:
  - "measure=[manifold,samples,reconstructions,codes]"
  - "task.scores=[reconstruction,prior_likelihood]"
  - eval.curve_size=1000
seeds: [0, 1, 2]
columns: [test/reconstruction, test/prior_likelihood, codes/rms, manifold/classes]

# Each learning rate is the best of the paper's three on the training set (docs/vae.md). The recipe's is 0.01.
rows:
  VAE 2:          {set: [recipe=vae_mnist, task=aevb, model.latent=2, optimizer.lr=0.1]}
  autoencoder 2:  {set: [recipe=vae_mnist, task=autoencoder, model.latent=2, optimizer.lr=0.02]}
  VAE 5:          {set: [recipe=vae_mnist, task=aevb, model.latent=5, optimizer.lr=0.02], seeds: [0]}
  VAE 10:         {set: [recipe=vae_mnist, task=aevb, model.latent=10, optimizer.lr=0.02], seeds: [0]}
  VAE 20:         {set: [recipe=vae_mnist, task=aevb, model.latent=20], seeds: [0]}
  autoencoder 20: {set: [recipe=vae_mnist, task=autoencoder, model.latent=20], seeds: [0]}
  VAE 2 on Frey:  {set: [recipe=vae_frey, task=aevb, model.latent=2], seeds: [0]}

budgets:
  paper: {cost: 12 hours}
  short: {cost: 1 hour, set: [samples=3e7], departure: This experiment stops after 3e7 samples.}
  demo:  {cost: 1 minute}
  smoke: {seeds: [0]}

claims:
  - text: "A VAE with 2 latents lays out all ten digits: each is nearest to at least 4 of its manifold's 400 cells."
    answer: "It is a smooth map: two latent numbers lay out all ten digits."
    source: After Fig. 4
    metric: manifold/classes
    least_budget: short
    holds: [VAE 2 > 9]
  - text: Codes drawn from the prior explain test images better through a VAE's decoder than through an autoencoder's.
    answer: "Codes drawn from the prior work better in the VAE: they give test images a log-likelihood of {VAE 2} nats, against {autoencoder 2} in an autoencoder."
    metric: test/prior_likelihood
    holds: [VAE 2 > autoencoder 2]
  - text: A VAE's codes have about the prior's size, and an autoencoder's are larger.
    metric: codes/rms
    holds: [VAE 2 > 0.5, VAE 2 < 2, autoencoder 2 > VAE 2]

figures:
  fig4:
    caption: After Fig. 4. An even grid of the prior's quantiles, decoded.
    panels:
      - {kind: image, metrics: [manifold], title: MNIST, rows: [VAE 2], x: First latent, y: Second latent}
      - {kind: image, metrics: [manifold], title: Frey Face, rows: [VAE 2 on Frey], x: First latent, y: Second latent}
  fig5:
    caption: After Fig. 5. Random codes from the prior, decoded.
    panels:
      - {kind: image, metrics: [samples], title: 2 latents, rows: [VAE 2]}
      - {kind: image, metrics: [samples], title: 5 latents, rows: [VAE 5]}
      - {kind: image, metrics: [samples], title: 10 latents, rows: [VAE 10]}
      - {kind: image, metrics: [samples], title: 20 latents, rows: [VAE 20]}
  codes:
    caption: The codes of test digits. The circle holds 95% of the prior; mind the scales.
    panels:
      - {kind: scatter, metrics: [codes], title: VAE, rows: [VAE 2]}
      - {kind: scatter, metrics: [codes], title: Autoencoder, rows: [autoencoder 2]}
  autoencoder:
    caption: With 20 latents. Each row of test digits stands above its reconstructions; the samples decode codes from the prior.
    panels:
      - {kind: image, metrics: [reconstructions], title: VAE reconstructs, rows: [VAE 20]}
      - {kind: image, metrics: [reconstructions], title: Autoencoder reconstructs, rows: [autoencoder 20]}
      - {kind: image, metrics: [samples], title: VAE samples, rows: [VAE 20]}
      - {kind: image, metrics: [samples], title: Autoencoder samples, rows: [autoencoder 20]}
