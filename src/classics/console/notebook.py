"""Draws progress bars in a notebook, with plain HTML, so that no widget extension is needed."""

from collections.abc import Iterable
from html import escape

from rich.progress import Task

from classics.console.terminal import duration


class NotebookBars:
    def __init__(self) -> None:
        from IPython.display import display

        self._handle = display({"text/html": ""}, raw=True, display_id=True)

    def draw(self, tasks: Iterable[Task]) -> None:
        rows = "".join(_row(task) for task in tasks if task.visible)
        self._handle.update({"text/html": f"<table>{rows}</table>" if rows else ""}, raw=True)


def _row(task: Task) -> str:
    cells = (
        escape(task.description),
        f'<progress max="100" value="{task.percentage:.1f}"></progress>',
        escape(task.fields["count"]),
        escape(task.fields["latest"]),
        f"{duration(task.time_remaining)} left" if task.time_remaining else "",
    )
    return "<tr>" + "".join(f'<td style="text-align: left">{cell}</td>' for cell in cells) + "</tr>"
