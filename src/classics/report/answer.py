"""The sentence that opens a report. It says only what the verdicts, or the validation scores, bear out."""

from collections.abc import Mapping, Sequence

from classics.report.claims import Judgement
from classics.report.group import Group
from classics.report.selection import best_rows
from classics.report.wording import Names, number, summary, validation_metric

OPENINGS = {
    "reproduced": "These runs bear out the claim",
    "contradicted": "These runs contradict the claim",
    "inconclusive": "These runs do not settle the claim",
}


def of_claims(claims: Sequence[Judgement], groups: Mapping[str, Group]) -> str:
    """Join the answers of the leading claims. If none of those is decided, the first decided claim speaks."""
    judged = [each for each in claims if each.verdict != "not run"]
    leading = [each for each in judged if each.claim.answer]
    decided = [each for each in judged if each.verdict != "inconclusive"]
    if not any(each in decided for each in leading):
        leading = [*leading[:1], *decided[:1]] or judged[:1]
    if leading:
        return " ".join(_answer(each, groups) for each in sorted(leading, key=lambda each: each not in decided))
    begun = next((each for each in claims if each.is_begun), None)
    if begun:
        return f"No claim has all of its runs yet. {begun.evidence[0]}"
    return f"These runs cannot answer that yet. {claims[0].evidence[0]}"


def _answer(judged: Judgement, groups: Mapping[str, Group]) -> str:
    claim = judged.claim
    means = {field: (groups[row].mean(metric), metric) for field, (row, metric) in claim.quoted.items()}
    if judged.verdict != "reproduced" or not claim.answer or any(mean is None for mean, _ in means.values()):
        return f"{OPENINGS[judged.verdict]}: “{claim.text}”"
    text = claim.answer
    for field, (mean, metric) in means.items():
        text = text.replace(field, number(mean or 0, metric))
    return text


def of_rows(groups: Mapping[str, Group], names: Names) -> str:
    """Sum up runs that no claim is about."""
    finished = [group for group in groups.values() if group.results]
    if not finished:
        return "No run has finished yet."
    if len(groups) == 1:
        means = {metric: finished[0].mean(metric) or 0.0 for metric in finished[0].results[0]["metrics"]}
        return f"{finished[0].label}: {summary(means, with_top5=False)}."
    sentences = []
    for label, metric in best_rows(finished).items():
        scores = [each for each in (metric, metric.replace("val", "test", 1)) if groups[label].values(each)]
        words = (
            f"{names.in_sentence(each)} {number(groups[label].mean(each) or 0, each)}{names.unit(each)}"
            for each in scores
        )
        sentences.append(f"Best by validation: {label}, with {' and '.join(words)}.")
    if sentences or any(validation_metric(group.results[0]["metrics"]) for group in finished):
        return " ".join(sentences) or "No two rows share a validation set, so none is marked as the best."
    advice = " To choose among them, train with data.val_size." * any(group.is_trained for group in finished)
    return f"These rows have no validation scores, so none is marked as the best.{advice}"
