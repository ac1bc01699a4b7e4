import base64
import csv
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from samples import CASE, runs_at
from study import files, report
from study.records import StudyError

LABEL = '=<script>alert("$x^$")</script>'


def test_the_report_merges_files_and_keeps_labels_as_text(tmp_path):
    files.write_runs(
        tmp_path / "a.csv", runs_at([100, 102]) + runs_at([190], replace(CASE, threads=2))
    )
    files.write_runs(tmp_path / "b.CSV", runs_at([1000, 1020], label=LABEL))
    (tmp_path / report.SUMMARY).write_text("from an earlier report")
    html = report.write_report([tmp_path], tmp_path).read_text()

    assert "<script" not in html
    assert "&lt;script&gt;" in html
    assert "the geometric mean of the ratios is 10." in html
    assert not re.search(r'(src|href)="(?!data:|#)', html)
    overview, _scaling, _algorithm = re.findall(r"base64,([^\"]+)", html)
    assert f"laptop [{LABEL}]" in ElementTree.fromstring(base64.b64decode(overview)).itertext()
    with (tmp_path / report.SUMMARY).open(encoding="utf-8-sig") as file:
        rows = [(row["label"], float(row["per_second"])) for row in csv.DictReader(file)]
    assert rows == [("", 101), ("", 190), (f"'{LABEL}", 1010)]


def test_no_runs_is_an_error(tmp_path):
    with pytest.raises(StudyError, match="no runs in"):
        report.write_report([tmp_path], tmp_path)
