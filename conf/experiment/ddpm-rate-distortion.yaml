title: Where do a diffusion model's bits go, and can they really be sent?
paper: DDPM
source: Ho, Jain and Abbeel, "Denoising Diffusion Probabilistic Models" (arXiv 2006.11239), section 4.3, Table 4 and Fig. 5
about: >-
  Each reverse step of a DDPM adds information, which costs bits, and after any step the image can be guessed. The paper
  counts those bits, and finds that a few of them give most of the picture. It writes no file, since its coder would be
  intractable. Here a real codec writes files, which are set beside the ideal count and beside JPEG and WebP.
departure: >-
  The weights are the published google/ddpm-cifar10-32, which may not be the averaged ones behind the paper's table. Rates
  are measured at 18 time steps and interpolated. The codec is not in the paper, and runs on the first 32 test images.
revised: >-
  After a run on 256 images, the claim on Fig. 5 was made stricter, since a straight line would have passed it. The four matches were
  opened to part of the test set, with their tolerances unchanged. That run had already missed the RMSE after 100 steps.

set: [recipe=published, task=ddpm, augment.pixels=signed, "weights=hf:google/ddpm-cifar10-32", "measure=[rate_distortion,codec]"]
seeds: [0]
columns: [test/bits_per_dim, test/bits_per_dim_se, test/rate, test/decoder,
  codec/bytes, codec/rmse, codec/webp_bytes, codec/webp_rmse, codec/jpeg_bytes, codec/jpeg_rmse,
  rate_distortion/rate_100, rate_distortion/rmse_100,
  rate_distortion/rate_200, rate_distortion/rmse_200,
  rate_distortion/rate_300, rate_distortion/rmse_300,
  rate_distortion/rate_400, rate_distortion/rmse_400,
  rate_distortion/rate_500, rate_distortion/rmse_500,
  rate_distortion/rate_600, rate_distortion/rmse_600,
  rate_distortion/rate_700, rate_distortion/rmse_700,
  rate_distortion/rate_800, rate_distortion/rmse_800,
  rate_distortion/rate_900, rate_distortion/rmse_900,
  rate_distortion/rate_1000, rate_distortion/rmse_1000]
labels: {test/bits_per_dim_se: Standard error of the bound (bits/dim), test/rate: Bit rate (bits/dim), test/decoder: "Decoder's term (bits/dim)"}

rows:
  Published weights:
    set: []
    note: >-
      The paper's rates for the first steps are lower than its own RMSE allows. That column implies 0.0076 bits/dim after
      500 steps, where the table prints 0.00716, and the gap grows by about 1e-6 with each step.
    paper:
      test/bits_per_dim: 3.75
      test/rate: 1.78
      test/decoder: 1.97
      rate_distortion/rate_100: 0.00000
      rate_distortion/rmse_100: 67.6
      rate_distortion/rate_200: 0.00013
      rate_distortion/rmse_200: 60.97
      rate_distortion/rate_300: 0.00081
      rate_distortion/rmse_300: 54.19
      rate_distortion/rate_400: 0.00282
      rate_distortion/rmse_400: 46.13
      rate_distortion/rate_500: 0.00716
      rate_distortion/rmse_500: 38.03
      rate_distortion/rate_600: 0.01507
      rate_distortion/rmse_600: 30.81
      rate_distortion/rate_700: 0.02866
      rate_distortion/rmse_700: 24.44
      rate_distortion/rate_800: 0.05415
      rate_distortion/rmse_800: 18.47
      rate_distortion/rate_900: 0.11994
      rate_distortion/rmse_900: 12.02
      rate_distortion/rate_1000: 1.77581
      rate_distortion/rmse_1000: 0.951

budgets:
  paper: {cost: 4 days}
  short: {cost: 40 minutes, set: [data.test_size=1024, eval.timesteps=12],
          departure: "This takes the first 1,024 test images, and estimates their bound from 12 of its terms."}
  demo:  {cost: 1 minute, set: [data.test_size=8, eval.timesteps=8, eval.images=4], departure: This takes only a few test images.}
  smoke: {set: [data.test_size=2, eval.timesteps=1, eval.images=2]}

claims:
  - text: "Distortion falls steeply at low bit rates: the first hundredth of an image's bits buys over a third of the fall in RMSE from a blank grey image's."
    answer: "Nearly all of them go to fine detail: the first hundredth of the bits already buys {Published weights} of the whole fall in RMSE."
    source: Fig. 5
    metric: rate_distortion/cheap_gain
    over: images
    holds: [Published weights > 0.333]
  - text: "Most bits go to detail that can hardly be seen: the first 900 of the 1,000 reverse steps take under a tenth of them."
    source: Section 4.3
    metric: rate_distortion/early_bits
    over: images
    holds: [Published weights < 0.1]
  - {text: The bound on test images is the paper's 3.75 bits per dimension., source: Table 1, metric: test/bits_per_dim,
     matches: &row [Published weights], tolerance: 0.05, least_budget: short}
  - {text: The first 900 reverse steps take the paper's 0.120 bits per dimension., source: Table 4, metric: rate_distortion/rate_900,
     matches: *row, tolerance: 0.006, least_budget: short}
  - {text: "After 900 reverse steps, the estimate of the image has the paper's RMSE of 12.0.", source: Table 4, metric: rate_distortion/rmse_900,
     matches: *row, tolerance: 0.6, least_budget: short}
  - {text: "After 100 reverse steps, the estimate of the image has the paper's RMSE of 67.6.", source: Table 4, metric: rate_distortion/rmse_100,
     matches: *row, tolerance: 3.4, least_budget: short}
  - text: A DDPM can really compress. Its files of 110 bytes are closer to the image than WebP's of the nearest size.
    answer: "The bits can be sent: a real file of 110 bytes has an RMSE of {Published weights | codec/rmse}, where WebP's has {Published weights | codec/webp_rmse}."
    ours: true
    metric: codec/lead_over_webp
    over: images
    holds: [Published weights > 0]

figures:
  fig5:
    caption: After Fig. 5, with Table 4's values as hollow marks.
    panels:
      - {kind: series, rows: *row, metrics: [rate_distortion/rmse_by_step], x: Reverse steps, y: RMSE (0 to 255),
         reference: {Paper: [[100, 67.60], [200, 60.97], [300, 54.19], [400, 46.13], [500, 38.03], [600, 30.81], [700, 24.44], [800, 18.47], [900, 12.02], [1000, 0.95100]]}}
      - {kind: series, rows: *row, metrics: [rate_distortion/rate_by_step], x: Reverse steps, y: Bit rate (bits/dim),
         reference: {Paper: [[100, 0.00], [200, 0.00013], [300, 0.00081], [400, 0.00282], [500, 0.00716], [600, 0.01507], [700, 0.02866], [800, 0.05415], [900, 0.11994], [1000, 1.77581]]}}
      - {kind: series, rows: *row, metrics: [rate_distortion/rmse_by_rate], x: Bit rate (bits/dim), y: RMSE (0 to 255),
         reference: {Paper: [[0.00000, 67.60], [0.00013, 60.97], [0.00081, 54.19], [0.00282, 46.13], [0.00716, 38.03], [0.01507, 30.81], [0.02866, 24.44], [0.05415, 18.47], [0.11994, 12.02], [1.77581, 0.95100]]}}
  codec:
    caption: >-
      Distortion against whole files' size. The ideal coder has no header and wastes no bit. Its RMSE is taken over all the
      test images' pixels, and the others are means of each image's RMSE.
    panels:
      - {kind: series, rows: *row, metrics: [rate_distortion/ideal, codec/ours, codec/webp, codec/jpeg], x: Bytes per image, y: RMSE (0 to 255), log_x: true}
  pictures:
    caption: Test images, our codec's pictures after a quarter, half and all of its 110 bytes, and the WebP and JPEG files nearest to that size.
    panels: [{kind: image, metrics: [codec], rows: *row, column_labels: [image, ¼, ½, all, WebP, JPEG, image, ¼, ½, all, WebP, JPEG]}]
