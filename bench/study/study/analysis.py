"""The study's statistics: outliers, means with confidence intervals, and Welch's tests."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from .files import flatten
from .records import Case, Run, Setup, Sizes

Z_LIMIT = 3
CONFIDENCE = 0.95
CASE = [field.name for field in fields(Case)]
# Told only where they differ between setups of one machine.
DETAILS = {
    "cpu": "{}",
    "compiler": "{}",
    "revision": "revision {}",
    "ranks": "ranks: {}",
    "duration_ms": "runs of {} ms",
}

Summary = dict[Any, Any]  # a row of summarize()


def machine_name(setup: Setup, setups: set[Setup]) -> str:
    siblings = [other for other in setups if other.machine == setup.machine]
    details = [
        text.format(getattr(setup, name))
        for name, text in DETAILS.items()
        if len({getattr(other, name) for other in siblings}) > 1
    ]
    return ", ".join([setup.machine, *details])


def tabulate(runs: Iterable[Run]) -> pd.DataFrame:
    """One row for each run; a run that came in two files counts once."""
    unique = list(dict.fromkeys(runs))
    setups = {run.setup for run in unique}
    names = {setup: machine_name(setup, setups) for setup in setups}
    table = pd.DataFrame(
        flatten(run) | {"machine": names[run.setup], "per_second": run.per_second} for run in unique
    )
    return table.astype(dict.fromkeys(["clock_mhz", "cycles", "keccak_percent"], float))


def summarize(runs: pd.DataFrame) -> pd.DataFrame:
    """One row for each machine, label and case."""
    keys = ["machine", "label", *CASE]
    rates = runs.groupby(keys, sort=False)["per_second"]
    outlier = (runs["per_second"] - rates.transform("mean")).abs() > Z_LIMIT * rates.transform(
        "std"
    )
    summary = (
        runs.assign(per_second=runs["per_second"].mask(outlier), outlier=outlier)
        .groupby(keys, sort=False)
        .agg(
            runs=("per_second", "count"),
            outliers=("outlier", "sum"),
            per_second=("per_second", "mean"),
            deviation=("per_second", "std"),
            # Latencies keep every run: the slow ones are what a percentile is for.
            min_ns=("min_ns", "min"),
            median_ns=("median_ns", "median"),
            p99_ns=("p99_ns", "median"),
            cycles=("cycles", "median"),
            keccak_percent=("keccak_percent", "median"),
            **{field.name: (field.name, "first") for field in fields(Sizes)},
        )
        .reset_index()
    )
    t = stats.t.ppf((1 + CONFIDENCE) / 2, summary["runs"].to_numpy() - 1)
    summary.insert(len(keys) + 4, "interval", t * summary["deviation"] / np.sqrt(summary["runs"]))
    return summary


def fastest(summary: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return summary.loc[summary.groupby(keys, sort=False)["per_second"].idxmax()]


def groups(table: pd.DataFrame, keys: list[str]) -> Iterator[list[Summary]]:
    for _, group in table.groupby(keys, sort=False):
        yield group.to_dict("records")


def pairs(summary: pd.DataFrame, factor: str) -> Iterator[tuple[Summary, Summary]]:
    """Rows that differ in this factor alone."""
    if factor == "language":
        by_language = summary.sort_values(["language", "implementation"])
        for rows in groups(by_language, ["machine", "label", "algorithm", "operation", "threads"]):
            yield from ((a, b) for a, b in combinations(rows, 2) if a["language"] != b["language"])
        return
    # Each against the first, since every pair of a cluster's machines would be too many.
    if factor == "label":
        keys, table = ["machine", *CASE], summary
    else:  # machines may differ in their backends, so each is taken at its best
        keys = ["label", "language", "algorithm", "operation", "threads"]
        table = fastest(summary, [*keys, "machine"])
    for first, *others in groups(table.sort_values(factor, kind="stable"), keys):
        yield from ((first, other) for other in others)


def holm(p_values: "pd.Series[float]") -> "pd.Series[float]":
    """Corrects for the number of tests, of which one in twenty would otherwise pass by chance."""
    ranked = p_values.sort_values()
    return (ranked * np.arange(len(ranked), 0, -1)).cummax().clip(upper=1)


def welch_tests(summary: pd.DataFrame, factor: str) -> pd.DataFrame:
    """Whether language, machine or label matters: one test for each pair, on one thread."""
    tests = []
    # A language is only ever measured through an implementation.
    side = "{language} ({implementation})" if factor == "language" else f"{{{factor}}}"
    testable = summary[(summary["threads"] == 1) & (summary["runs"] > 1)]
    for first, second in pairs(testable, factor):
        t, p = stats.ttest_ind_from_stats(
            second["per_second"],
            second["deviation"],
            second["runs"],
            first["per_second"],
            first["deviation"],
            first["runs"],
            equal_var=False,
        )
        tests.append(
            {
                name: first[name]
                for name in ("machine", "label", "language", "algorithm", "operation")
            }
            | {
                "first": side.format_map(first),
                "second": side.format_map(second),
                "first_implementation": first["implementation"],
                "second_implementation": second["implementation"],
                "ratio": second["per_second"] / first["per_second"],
                "t": t,
                "p": p,
            }
        )
    table = pd.DataFrame(tests)
    if tests:
        table["corrected_p"] = holm(table["p"].fillna(1))  # no p: the same rate in every run
        table["differs"] = table["corrected_p"] < 1 - CONFIDENCE
    return table
