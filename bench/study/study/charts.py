"""The report's charts, each as SVG with one panel for each operation."""

import io
import textwrap

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter

from .records import OPERATIONS

# Labels are text, even with dollar signs in them.
matplotlib.rcParams.update(
    {
        "text.parse_math": False,
        "svg.fonttype": "none",
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
)


def colour(index: int) -> tuple[float, float, float, float]:
    """The ten strong colours of the palette, then its ten pale ones."""
    return matplotlib.colormaps["tab20"]((2 * index + index // 10) % 20)


def panels(height: float, series: list[str]) -> tuple[Figure, dict[str, Axes]]:
    figure = Figure(figsize=(11, height + 0.2 * len(series)), layout="constrained")
    axes = dict(zip(OPERATIONS, figure.subplots(1, 3, sharey=True), strict=True))
    for operation, panel in axes.items():
        panel.set_title(operation)
    figure.legend(
        [Line2D([], [], color=colour(index), linewidth=6) for index in range(len(series))],
        [textwrap.shorten(name, 150) for name in series],
        loc="outside lower left",
        frameon=False,
    )
    return figure, axes


def svg(figure: Figure) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="svg")
    return image.getvalue()


def bars(summary: pd.DataFrame, row: str, setups: list[str]) -> bytes:
    """Rates with their confidence intervals: a group of bars for each value of the column `row`."""
    rows = list(summary[row].unique())
    figure, axes = panels(1 + len(rows) * (0.1 + 0.17 * len(setups)), setups)
    thickness = 0.8 / len(setups)
    for (operation, setup), part in summary.groupby(["operation", "setup"]):
        index, panel = setups.index(str(setup)), axes[str(operation)]
        drawn = panel.barh(
            [rows.index(name) - 0.4 + (index + 0.5) * thickness for name in part[row]],
            part["per_second"],
            thickness,
            xerr=part["interval"].fillna(0),
            color=colour(index),
            error_kw={"linewidth": 0.8, "capsize": 2},
        )
        rates = [f"{rate:,.{0 if rate >= 100 else 1}f}" for rate in part["per_second"]]
        panel.bar_label(drawn, rates, padding=3, fontsize=8)
    for panel in axes.values():
        panel.set_yticks(np.arange(len(rows)), rows)
        panel.set(xlim=(0, panel.get_xlim()[1] * 1.2), ylim=(len(rows) - 0.5, -0.5))
        panel.set_xlabel("operations per second")
        panel.xaxis.set_major_formatter(EngFormatter(sep=""))
    return svg(figure)


def scaling(summary: pd.DataFrame) -> bytes:
    """Each subject's rate by threads, over its rate on the fewest."""
    names = summary["algorithm"] + ", " + summary["subject"]
    series = list(names.unique())
    threads = sorted(summary["threads"].unique())
    figure, axes = panels(3, series)
    for (operation, name), part in summary.sort_values("threads").groupby(["operation", names]):
        alone = part["per_second"].iloc[0]
        axes[str(operation)].errorbar(
            part["threads"],
            part["per_second"] / alone,
            part["interval"].fillna(0) / alone,
            color=colour(series.index(name)),
            marker="o",
            markersize=3,
            capsize=2,
        )
    for panel in axes.values():
        panel.plot(threads, threads, ":", color="grey")
        panel.set_xscale("log", base=2)
        panel.set_xticks(threads, map(str, threads))
        panel.set_xlabel("threads (processes in Python)")
    axes[OPERATIONS[0]].set_ylabel("rate over that of one thread")
    return svg(figure)
