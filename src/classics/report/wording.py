"""How metrics and numbers are written for a reader."""

from collections.abc import Collection

HEADLINES = ("error", "likelihood", "bound", "importance", "reconstruction", "prior_likelihood", "loss")
NAMES = {
    "test/error": "Test error (%)",
    "train/error": "Training error (%)",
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
    if metric.endswith("/error"):
        return f"{value:.2f}"
    size = abs(value if like is None else like)
    return f"{value:,.{1 if size < 10_000 else 0}f}" if 10 <= size < 1e6 else f"{value:#.3g}"


def headline(metrics: Collection[str]) -> list[str]:
    """The test metric that sums up a run, then its twin on the training set if there is one."""
    first = next((name for name in HEADLINES if f"test/{name}" in metrics), HEADLINES[0])
    return [f"test/{first}", *[f"train/{first}"] * (f"train/{first}" in metrics)]


def in_words(metric: str, value: float) -> str:
    return f"{metric.replace('/', ' ')} {number(value, metric)}{'%' if metric.endswith('/error') else ' nats'}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def seeds(count: int) -> str:
    return "one seed" if count == 1 else f"{count} seeds"
