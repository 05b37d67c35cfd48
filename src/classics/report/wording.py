"""How metrics and numbers are written for a reader."""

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
    "initial_gradients/first": "First gradient at the start",
    "model.depth": "Layers",
    "train_examples": "Training images",
}


def metric_name(metric: str) -> str:
    return NAMES.get(metric, metric)


def number(value: float, metric: str) -> str:
    if metric.endswith("/error"):
        return f"{value:.2f}"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e6 else f"{value:#.3g}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def seeds(count: int) -> str:
    return "one seed" if count == 1 else f"{count} seeds"
