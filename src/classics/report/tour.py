"""The tour's page: its story, with the answer, the main figure and the verdicts of each stop's report."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import jinja2

from classics import outputs
from classics.files import CONF, read_yaml
from classics.report import conditions, illustrations, page
from classics.report.assemble import Report
from classics.report.basis import MEANINGS
from classics.report.claims import Judgement
from classics.report.illustrations import Illustration
from classics.schema import Schema, checked

PAGE = "tour.html"


class Stop(Schema):
    paper: str
    year: int
    idea: str
    experiment: str
    story: str


class Tour(Schema):
    """What conf/tour.yaml holds."""

    title: str
    opening: str
    closing: str
    chapters: dict[str, list[Stop]]

    @classmethod
    def load(cls) -> Self:
        return checked(cls, read_yaml(CONF / "tour.yaml"))

    @property
    def stops(self) -> list[Stop]:
        return [stop for chapter in self.chapters.values() for stop in chapter]


@dataclass(frozen=True)
class Visit:
    """What the page shows of one experiment's report."""

    question: str
    answer: str
    scope: str
    figure: Illustration | None
    claims: list[Judgement]  # those that these runs can judge
    others: int  # how many more need longer runs
    is_revised: bool

    @classmethod
    def of(cls, report: Report) -> Self:
        claims = [each for each in report.claims if each.is_begun]
        return cls(
            question=report.experiment.title,
            answer=report.answer,
            scope=conditions.scope(report),
            figure=next(iter(illustrations.of_figures(report)), None),
            claims=claims,
            others=len(report.claims) - len(claims),
            is_revised=bool(report.experiment.revised or any(each.claim.revised for each in claims)),
        )


def write(tour: Tour, visits: Mapping[str, Visit], folder: Path) -> Path:
    """Write the page beside the experiments' folders. `visits` holds, by experiment, the stops that have run."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("classics.report"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    claims = [claim for visit in visits.values() for claim in visit.claims]
    text = environment.get_template("tour.html.jinja").render(
        tour=tour,
        visits=visits,
        tally=page.tally,
        shown_verdict=page.shown_verdict,
        papers_claims=[claim for claim in claims if claim.basis != "extension"],
        bases={basis: meaning for basis, meaning in MEANINGS.items() if any(each.basis == basis for each in claims)},
    )
    outputs.write({folder / PAGE: text})
    return folder / PAGE
