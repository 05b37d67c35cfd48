"""How metrics and numbers are written for a reader."""

from collections.abc import Collection, Mapping

NATS = ("likelihood", "bound", "importance", "reconstruction", "prior_likelihood")
HEADLINES = ("error", "bits_per_dim", *NATS, "loss")
NAMES = {
    "test/error": "Test error (%)",
    "train/error": "Training error (%)",
    "test/top5_error": "Top-5 error (%)",
    "few_shot/error": "Few-shot error (%)",
    "train/error<25": "Steps to 25% training error",
    "kernels/colour_gap": "Difference in colour between the groups",
    "reuse/input_over_layers": "Weight on the transition, over that on later layers",
    "reuse/late_over_early": "The classifier's weight on late layers, over that on early ones",
    "positions/line_advantage": "Similarity gained by sharing a row or column",
    "positions/near_advantage": "Similarity gained by being neighbours",
    "attention_distance/nearest": "Nearest early head (image sides)",
    "attention_distance/farthest": "Farthest early head (image sides)",
    "attention_distance/growth": "Growth from early to late layers (image sides)",
    "test/bits_per_dim": "Test bits/dim",
    "train/bits_per_dim": "Training bits/dim",
    "test/bits_per_dim_se": "Its standard error",
    "test/rate": "Rate (bits/dim)",
    "test/decoder": "Decoder's term (bits/dim)",
    "quality/fid": "FID",
    "quality/inception_score": "Inception score",
    "quality/fid_not_comparable": "FID, not by the paper's protocol",
    **{f"rate_distortion/rate_{steps}": f"Rate after {steps} steps (bits/dim)" for steps in range(100, 1001, 100)},
    **{f"rate_distortion/rmse_{steps}": f"RMSE after {steps} steps" for steps in range(100, 1001, 100)},
    "rate_distortion/early_gain": "Share of the fall in RMSE by step 900",
    "rate_distortion/early_bits": "Share of the rate spent by step 900",
    "rate_distortion/ideal": "Ideal coder",
    **{f"rate_distortion/{name}": "Ours" for name in ("rmse_by_step", "rate_by_step", "rmse_by_rate")},
    "codec/ours": "Our files",
    "codec/jpeg": "JPEG",
    "codec/webp": "WebP",
    "codec/bytes": "Our file (bytes)",
    "codec/rmse": "Our file's RMSE",
    "codec/webp_bytes": "Nearest WebP (bytes)",
    "codec/webp_rmse": "That WebP's RMSE",
    "codec/jpeg_bytes": "Nearest JPEG (bytes)",
    "codec/jpeg_rmse": "That JPEG's RMSE",
    "codec/lead_over_webp": "WebP's RMSE less ours",
    "codec/lead_over_jpeg": "JPEG's RMSE less ours",
    "coarse_to_fine/coarse_lead": "Halfway: correlation in coarse structure, less that in detail",
    **{f"shared_latents/spread_{t}": f"RMSE between completions from t = {t}" for t in (1000, 750, 500, 250)},
    "shared_latents/narrowing": "Smaller of the two falls in that RMSE, from t = 750 to 500 to 250",
    **{f"interpolation/stray_{t}": f"RMSE from the source at t = {t}" for t in (1000, 750, 500, 250, 125)},
    "interpolation/coarsening": "Smaller of the two rises in that RMSE, from t = 125 to 500 to 1000",
    "attention_distance/heads": "Head",
    "attention_distance/mean": "Mean",
    "generated/agreement": "Neighbours' agreement on a class (real images: 1)",
    "generated/distance": "Distance to the nearest training image (real images: 1)",
    "generated/classes": "Classes drawn",
    "params": "Parameters",
    "multiply_adds": "Multiply-adds per image",
    "depth": "Layers",
    "year": "Year",
    "test/loss": "Test loss",
    "train/loss": "Training loss",
    "responses": "Response (std)",
    "responses/median": "Median response",
    "gradients": "Gradient norm",
    "gradients/weakest": "Weakest gradient, trained",
    "initial_responses": "Response (std)",
    "initial_gradients": "Gradient norm",
    "initial_gradients/weakest": "Weakest gradient at the start",
    "initial_gradients/smallest": "Smallest gradient norm at the start",
    "initial_gradients/first": "First gradient at the start",
    "test/bound": "Test bound",
    "train/bound": "Training bound",
    "test/bound@1e5": "Test bound after 1e5 samples",
    "test/bound@5e5": "Test bound after 5e5 samples",
    "test/likelihood": "Test log-likelihood",
    "train/likelihood": "Training log-likelihood",
    "test/importance": "Test log-likelihood, importance-sampled",
    "test/reconstruction": "Test reconstruction",
    "test/prior_likelihood": "Test log-likelihood of random codes",
    "codes/rms": "Size of the codes (RMS)",
    "gradient_variance/B": "Variance of B",
    "gradient_variance/A": "Variance of A",
    "gradient_variance/score": "Variance of the score function",
    "gradient_variance/score_baseline": "Variance of the score function with a baseline",
    "gradient_variance/log10_A_over_B": "Gradient variance, log10 of A over B",
    "gradient_variance/log10_score_over_B": "Gradient variance, log10 of the score function over B",
    "gradient_variance": "Variance of the encoder's gradient",
    "examples": "Training samples evaluated",
    "model.latent": "Latent dimensions",
    "model.depth": "Layers",
    "train_examples": "Training images",
}


def metric_name(metric: str) -> str:
    return NAMES.get(metric, metric)


def axis_name(metrics: Collection[str]) -> str:
    """One name for a metric on both splits."""
    kinds = {metric.partition("/")[2] for metric in metrics}
    if len(metrics) > 1 and len(kinds) == 1:
        return metric_name(f"test/{kinds.pop()}").removeprefix("Test ").capitalize()
    return ", ".join(map(metric_name, metrics))


def number(value: float, metric: str, like: float | None = None) -> str:
    """With the decimals that suit `like`, as a spread takes those of its mean."""
    if metric.endswith("error"):
        return f"{value:.2f}"
    size = abs(value if like is None else like)
    return f"{value:,.{1 if size < 10_000 else 0}f}" if 10 <= size < 1e6 else f"{value:#.3g}"


def headline(metrics: Collection[str]) -> list[str]:
    """The test metric that sums up a run, then its twin on the training set if there is one."""
    first = next((name for name in HEADLINES if f"test/{name}" in metrics), HEADLINES[0])
    return [f"test/{first}", *[f"train/{first}"] * (f"train/{first}" in metrics)]


def summary(metrics: Mapping[str, float], with_top5: bool) -> str:
    """A finished run in a few words."""
    names = [name for name in (*headline(metrics), "few_shot/error") if name in metrics]
    if with_top5 and metrics.get("test/top5_error"):
        names.insert(1, "test/top5_error")
    words = [_in_words(name, metrics[name]) for name in names]
    if "test/bits_per_dim_se" in metrics:
        words[0] += f" ± {metrics['test/bits_per_dim_se']:.3f}"
    return ", ".join(words) or "measured"


def _in_words(metric: str, value: float) -> str:
    unit = "%" if metric.endswith("error") else "" if metric.endswith(("bits_per_dim", "loss")) else " nats"
    return f"{metric.replace('/', ' ').replace('top5', 'top-5').replace('_', ' ')} {number(value, metric)}{unit}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def seeds(count: int) -> str:
    return "one seed" if count == 1 else f"{count} seeds"
