title: Does a diffusion model draw from coarse to fine?
paper: DDPM
source: Ho, Jain and Abbeel, "Denoising Diffusion Probabilistic Models" (arXiv 2006.11239), sections 4.3 and 4.4, Figs. 6 to 9
about: >-
  At any step of sampling, the model has a guess of the finished image. The paper shows that large features settle first
  and details last. So runs that share their beginning end alike, and two noised images can be mixed and denoised into one.
  t counts the steps that remain, from 1,000.
departure: >-
  The weights are the published google/ddpm-cifar10-32. The paper's Figs. 7 to 9 are of faces at 256 pixels, and it
  judges them by eye: the numbers behind these claims are ours.

set: [recipe=published, task=ddpm, augment.pixels=signed, "weights=hf:google/ddpm-cifar10-32", eval.timesteps=0,
      data.test_size=16, eval.precision=auto, "measure=[coarse_to_fine,shared_latents,interpolation]"]
seeds: [0]
columns: [coarse_to_fine/coarse_lead, shared_latents/spread_1000, shared_latents/spread_750, shared_latents/spread_500,
          shared_latents/spread_250, interpolation/stray_1000, interpolation/stray_750, interpolation/stray_500,
          interpolation/stray_250, interpolation/stray_125]

rows:
  Published weights: {set: []}

budgets:
  paper: {cost: 45 minutes}
  short: {cost: 5 minutes, set: [eval.steps=100], departure: "A whole chain has 100 longer steps, not 1,000."}
  demo:  {cost: 1 minute, set: [eval.steps=25, eval.images=4], departure: "A whole chain has 25 longer steps, not 1,000."}
  smoke: {set: [eval.steps=1, eval.images=2, data.test_size=2]}

claims:
  - {text: "A DDPM draws coarse structure first: halfway through sampling, that is nearer its final form than the detail is.", source: Fig. 6,
     answer: "Yes. Halfway through sampling, the coarse structure has largely settled and the detail has not: its correlation with the finished image is higher by {Published weights}.",
     metric: coarse_to_fine/coarse_lead, over: images, holds: [Published weights > 0]}
  - {text: "Samples that share more of their first steps end more alike.", source: Fig. 7,
     answer: "Samples that part at t = 750 differ by an RMSE of {Published weights | shared_latents/spread_750}, and those that part at t = 250 by {Published weights | shared_latents/spread_250}.",
     metric: shared_latents/narrowing, over: images, holds: [Published weights > 0]}
  - {text: "The more noise an interpolation starts from, the less of its sources it keeps.", source: Fig. 9,
     metric: interpolation/coarsening, over: images, holds: [Published weights > 0]}

figures:
  fig6:
    caption: After Fig. 6. Each row is one sampling run's guess of its result, from the first step (left) to the last.
    panels: [{kind: image, metrics: [coarse_to_fine], rows: &row [Published weights], x: Steps that remain (t), y: Sampling run,
              column_labels: ["1000", "900", "800", "700", "600", "500", "400", "300", "200", "100", "0"]}]
  fig7:
    caption: After Fig. 7. Each row is one run. At t = 1000, 750, 500 and 250 it shows the noisy image, then three ways to finish it.
    panels: [{kind: image, metrics: [shared_latents], rows: *row, y: Sampling run,
              column_labels: [Part at t = 1000, Part at t = 750, Part at t = 500, Part at t = 250]}]
  fig9:
    caption: >-
      After Figs. 8 and 9. Two pairs of test images, with five mixtures between each. The rows mix them at t = 1000,
      750, 500, 250 and 125.
    panels: [{kind: image, metrics: [interpolation], rows: *row, y: Mixed at time t, row_labels: ["1000", "750", "500", "250", "125"],
              column_labels: [image, "0", ¼, ½, ¾, "1", image, image, "0", ¼, ½, ¾, "1", image], x: Share of the second image}]
