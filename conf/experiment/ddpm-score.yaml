title: What does a diffusion model learn when it learns to denoise?
paper: DDPM
scaled_down: true
source: Ho, Jain and Abbeel, "Denoising Diffusion Probabilistic Models" (arXiv 2006.11239), section 3.2
about: >-
  The score of a distribution is the gradient of its log-density: at each point, an arrow toward likelier data. The paper shows
  that learning to predict the noise is denoising score matching, and that its sampler resembles Langevin dynamics, which
  follows those arrows while adding noise. The true score of images is unknown. That of five Gaussian clusters in the plane is
  known exactly, so here both statements can be measured.
departure: >-
  The paper derives these claims and measures neither, so the thresholds are ours. A sample is misplaced if it would have to move
  for each cluster to hold its true share (40, 25, 20, 10 and 5%). Of 2,000 real points, chance misplaces about 2%.
revised: The demo first trained for 3,000 steps, which left the first claim inconclusive. It now has the 8,000 of the short budget.

set: [recipe=ddpm_points, "measure=[score,langevin]"]
columns: [score/worst_error, langevin/ddpm, langevin/annealed, langevin/low_noise, langevin/real]

rows:
  DDPM: {set: []}

budgets:
  paper: {cost: 3 minutes}
  short: {cost: 90 seconds}
  demo:  {cost: 90 seconds}
  smoke: {seeds: [0]}

claims:
  - text: "A net that is trained to predict the noise has learned the data's score, to within 20% at each of seven times from t = 25 to 1000."
    answer: "It learns the score, the direction toward likelier data: to within {DDPM}% of the true one at every noise level that was measured."
    source: Section 3.2
    metric: score/worst_error
    holds: [DDPM < 20]
  - text: "The paper's sampler turns noise into the data: it misplaces under 10% of its samples."
    source: Algorithm 2
    metric: langevin/ddpm
    holds: [DDPM < 10]
  - text: "Langevin dynamics on the learned score also samples the data, if the noise falls as in the paper's sampler: it misplaces under 10%."
    answer: "Following that score from high noise to low turns noise into data, with {DDPM}% of the samples misplaced."
    source: Section 3.2
    metric: langevin/annealed
    holds: [DDPM < 10]
  - text: "High noise is needed: at low noise alone, Langevin dynamics stays in the nearest cluster, and misplaces over 10%."
    answer: "At low noise alone, samples stay in the nearest cluster, and {DDPM}% are misplaced."
    ours: true
    metric: langevin/low_noise
    holds: [DDPM > 10]

figures:
  score:
    caption: The true score at t = 25, and the one that the net has learned from denoising alone. Dots are test points, noised to that time.
    panels:
      - {kind: arrows, title: True score, rows: &row [DDPM], metrics: [score/true, score/data], x: x, y: "y"}
      - {kind: arrows, title: Learned score, rows: *row, metrics: [score/learned, score/data], x: x, y: "y"}
  sampling:
    caption: 500 runs of the paper's sampler, from pure noise to the data. Mind the scales.
    columns: 2
    panels:
      - &dots {kind: scatter, rows: *row, x: x, y: "y", title: t = 1000, metrics: [langevin/at_1000]}
      - {<<: *dots, title: t = 100, metrics: [langevin/at_100]}
      - {<<: *dots, title: t = 40, metrics: [langevin/at_40]}
      - {<<: *dots, title: t = 0, metrics: [langevin/at_0]}
  langevin:
    caption: The samples that each sampler misplaces, and the error of the learned score at each time.
    panels:
      - {kind: bars, rows: *row, y: Misplaced samples (%), metrics: [langevin/real, langevin/ddpm, langevin/annealed, langevin/low_noise]}
      - {kind: series, rows: *row, log_x: true, x: Time t, y: Relative error (%), metrics: [score/error_by_time]}
