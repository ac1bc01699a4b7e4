"""Merges any number of CSV files into report.html and summary.csv."""

import base64
import math
from collections.abc import Sequence
from pathlib import Path

import jinja2
import pandas as pd
from scipy import stats

from . import analysis, charts, files
from .records import Run, StudyError

SUMMARY = "summary.csv"


def read_all(sources: Sequence[Path]) -> list[Run]:
    """The runs in these files, and in the CSV files of these directories."""
    paths = []
    for source in sources:
        if source.is_dir():
            # Dot files are drafts and editors' litter.
            paths += sorted(
                path for path in source.glob("[!.]*.[cC][sS][vV]") if path.name != SUMMARY
            )
        else:
            paths.append(source)
    # A shell's pattern may have caught our own output.
    runs = [run for path in paths if path.name != SUMMARY for run in files.read_runs(path)]
    if not runs:
        raise StudyError(f"no runs in {', '.join(map(str, sources))}; `make study` makes them")
    return runs


def verdicts(tests: pd.DataFrame) -> list[dict[str, object]]:
    """The tests of one factor, gathered by the two values that they compare."""
    if tests.empty:
        return []
    return [
        {
            "first": first,
            "second": second,
            "ratio": stats.gmean(part["ratio"].to_numpy()),
            "differing": part["differs"].sum(),
            "tests": part.to_dict("records"),
        }
        for (first, second), part in tests.groupby(["first", "second"])
    ]


def number(value: float, decimals: int = 0) -> str:
    return "–" if math.isnan(value) else f"{value:,.{decimals}f}"


def page(runs: pd.DataFrame, summary: pd.DataFrame) -> str:
    summary = summary.assign(
        setup=summary["machine"] + summary["label"].map(lambda label: label and f" [{label}]"),
        subject=summary["language"] + ", " + summary["implementation"],
    )
    setups = list(summary["setup"].unique())
    alone = summary[summary["threads"] == 1]
    most_threads = summary.groupby(["setup", "subject", "algorithm"])["threads"].transform("max")
    best = analysis.fastest(alone, ["setup", "algorithm", "operation"])

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["number"] = number
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    return environment.get_template("report.html.jinja").render(
        machines=runs.drop_duplicates(["machine", "label"]).to_dict("records"),
        run_count=len(runs),
        outlier_count=summary["outliers"].sum(),
        z_limit=analysis.Z_LIMIT,
        confidence=analysis.CONFIDENCE,
        overview=charts.bars(best, "algorithm", setups),
        algorithms=[
            (
                name,
                charts.bars(part[part["threads"] == 1], "subject", setups),
                part.to_dict("records"),
            )
            for name, part in summary.groupby("algorithm", sort=False)
        ],
        scaling=[
            (setup, charts.scaling(part))
            for setup, part in summary[most_threads > 1].groupby("setup", sort=False)
        ],
        factors={
            factor: verdicts(analysis.welch_tests(summary, factor))
            for factor in ("language", "machine", "label")
        },
    )


def write_report(sources: Sequence[Path], directory: Path) -> Path:
    runs = analysis.tabulate(read_all(sources))
    summary = analysis.summarize(runs)
    html = page(runs, summary)
    directory.mkdir(parents=True, exist_ok=True)
    cells = summary.round(2).astype(object).where(summary.notna(), None)
    files.write_table(directory / SUMMARY, cells.to_dict("records"))
    files.replace(directory / "report.html", html)
    return directory / "report.html"
