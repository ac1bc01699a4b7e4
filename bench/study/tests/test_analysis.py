from dataclasses import replace

import pandas as pd
import pytest
from samples import CASE, runs_at
from scipy import stats
from study import analysis

SLOW, FAST = [100, 104, 98, 101, 97], [150, 140, 171, 162]


def summarize(runs):
    return analysis.summarize(analysis.tabulate(runs))


def test_a_run_beyond_a_z_score_of_three_is_left_out():
    row = summarize(runs_at([*range(1000, 1029), 500])).iloc[0]
    assert (row["runs"], row["outliers"], row["per_second"]) == (29, 1, pytest.approx(1014))


def test_the_interval_is_students():
    row = summarize(runs_at(SLOW)).iloc[0]
    assert row["interval"] == pytest.approx(2.776445 * 7.5**0.5 / 5**0.5)


def test_a_run_in_two_files_counts_once():
    assert summarize(runs_at(SLOW) * 2)["runs"].tolist() == [5]


def test_different_conditions_are_not_pooled():
    summary = summarize(runs_at(SLOW) + runs_at(FAST, duration_ms=80) + runs_at(FAST, machine="b"))
    assert summary["machine"].tolist() == ["laptop, runs of 3000 ms", "laptop, runs of 80 ms", "b"]


@pytest.mark.parametrize(
    ("factor", "change"),
    [
        ("machine", {"machine": "server", "case": replace(CASE, implementation="lanekem avx512")}),
        ("label", {"label": "turbo"}),
        ("language", {"case": replace(CASE, language="Python")}),
    ],
)
def test_welch_compares_the_one_factor_that_differs(factor, change):
    summary = summarize(runs_at(SLOW) + runs_at(FAST, **change))
    for other in {"machine", "label", "language"} - {factor}:
        assert analysis.welch_tests(summary, other).empty
    (test,) = analysis.welch_tests(summary, factor).to_dict("records")
    expected = stats.ttest_ind(FAST, SLOW, equal_var=False)
    assert (test["t"], test["p"]) == pytest.approx((expected.statistic, expected.pvalue))
    assert test["ratio"] == pytest.approx(1.5575)
    assert test["differs"]


def test_noise_is_no_difference():
    summary = summarize(runs_at(SLOW) + runs_at([99, 103, 102], label="again"))
    assert analysis.welch_tests(summary, "label")["differs"].tolist() == [False]


def test_holm():
    corrected = analysis.holm(pd.Series([0.04, 0.01, 0.03, 0.6])).sort_index()
    assert corrected.tolist() == pytest.approx([0.09, 0.04, 0.09, 0.6])
