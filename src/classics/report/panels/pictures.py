"""Panels that show what one net gave: pictures, scattered codes, heat maps and vector fields."""

import numpy as np
from matplotlib.lines import Line2D
from PIL import Image

from classics.report.panels.plot import NEUTRAL, Plot, nth_color

MAX_CELLS = 4096  # along a side of a heat map


def image(plot: Plot) -> None:
    """Show an image that the first row's first finished seed has saved, with its rows and columns named."""
    ax, panel = plot.ax, plot.panel
    if not (path := plot.groups[panel.rows[0]].picture(panel.metrics[0])):
        return
    with Image.open(path, formats=["PNG"]) as picture:
        ax.imshow(
            np.asarray(picture),
            cmap="gray",
            vmin=0,
            vmax=255,
            interpolation="nearest" if picture.width < 700 else "auto",
        )
        sides = [(ax.xaxis, picture.width, panel.column_labels), (ax.yaxis, picture.height, panel.row_labels)]
    for axis, length, labels in sides:
        axis.set_ticks([(index + 0.5) * length / len(labels) - 0.5 for index in range(len(labels))], labels)
    ax.xaxis.tick_top()
    ax.xaxis.set_label_position("top" if panel.column_labels else "bottom")
    ax.tick_params(length=0, labelsize=9)
    ax.spines[:].set_visible(False)
    ax.set_xlabel(panel.x)
    ax.grid(False)


def scatter(plot: Plot) -> None:
    """Draw the first finished seed's latent codes by class, with the circle that holds 95% of the prior."""
    ax, panel = plot.ax, plot.panel
    if not (points := plot.points_of(panel.rows[0], panel.metrics[0], 3)):
        arrows(plot)  # points without a class are plain dots
        return
    x, y, classes = np.array(points, dtype=float).T
    ax.scatter(x, y, s=7, c=[nth_color(int(label)) for label in classes], linewidths=0)
    for label in np.unique(classes):
        plot.legend[f"{label:.0f}"] = Line2D([], [], color=nth_color(int(label)), marker="o", linestyle="")
    angles, radius = np.linspace(0, 2 * np.pi), np.sqrt(-2 * np.log(0.05))
    ax.plot(radius * np.cos(angles), radius * np.sin(angles), color=NEUTRAL, linewidth=1)
    plot.explain("95% of the prior", linewidth=1)
    ax.set_aspect("equal", adjustable="datalim")
    ax.set(xlabel=panel.x or "First latent", ylabel="Second latent")
    ax.grid(False)


def heat(plot: Plot) -> None:
    """Draw a heat map from points that hold x, y and a value from 0 to 1."""
    ax, panel = plot.ax, plot.panel
    points = plot.points_of(panel.rows[0], panel.metrics[0], 3)
    if points := [[x, y, value] for x, y, value in points if 1 <= x <= MAX_CELLS and 0 <= y <= MAX_CELLS]:
        x, y, values = np.array(points, dtype=float).T
        cells = np.full((int(y.max()) + 1, int(x.max())), np.nan)
        cells[y.astype(int), x.astype(int) - 1] = values
        drawn = ax.imshow(cells, "viridis", vmin=0, vmax=1, extent=(0.5, x.max() + 0.5, y.max() + 0.5, -0.5))
        ax.figure.colorbar(drawn, ax=ax, shrink=0.7)
        ax.locator_params(integer=True)
    ax.set_xlabel(panel.x)
    ax.grid(False)


def arrows(plot: Plot) -> None:
    """Draw a vector field from points that hold x, y, dx and dy. Further metrics are dots, or further fields."""
    ax, panel, label = plot.ax, plot.panel, plot.panel.rows[0]
    scale = None
    for index, metric in enumerate(panel.metrics):
        color = nth_color(max(index - 1, 0))
        if field := plot.points_of(label, metric, 4):
            color = color if index else NEUTRAL
            x, y, dx, dy = np.array(field, dtype=float).T
            spacing = np.ptp(x) / np.sqrt(len(x)) or 1
            scale = scale or np.percentile(np.hypot(dx, dy), 90) / spacing or 1  # one scale, so that fields compare
            ax.quiver(x, y, dx, dy, color=color, angles="xy", scale_units="xy", scale=scale, width=0.004)
            plot.legend[plot.names(metric)] = Line2D([], [], color=color, marker=">", markersize=4, linewidth=1)
        elif dots := plot.points_of(label, metric, 2):
            x, y = np.array(dots, dtype=float).T
            ax.scatter(x, y, s=5, color=color, linewidths=0)
            plot.legend[plot.names(metric)] = Line2D([], [], color=color, marker=".", linestyle="")
    if len(plot.legend) == 1:
        plot.legend.clear()
    ax.set_aspect("equal", adjustable="datalim")
    ax.set(xlabel=panel.x or "x", ylabel="y")
    ax.grid(False)
