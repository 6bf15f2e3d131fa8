import json
from pathlib import Path

import pytest

from retone import InputError
from retone.evaluation import baselines, detection, reading, report
from retone.evaluation.tables import share

JUDGE = Path(__file__).parent.parent / "evaluation/judge"


def row(rewrite, status="rewritten"):
    return {"source": "Damn it.", "to": None, "status": status, "rewrite": rewrite}


def test_the_interval_is_wilsons():
    assert share([True] * 8 + [False] * 2) == "80.0% (49–94)"


def test_only_a_returned_rewrite_can_be_usable_and_only_one_can_be_harmful():
    rows = [row("Good."), row("Wrong."), row(None, "failed"), row("Damn it.", "unchanged")]
    marks = {reading.key(rows[0]): "111", reading.key(rows[1]): "101"}
    assert "| all | 4 | 2 | 25.0% (5–70) | 50.0% (9–91) |" in report.table(rows, marks)
    with pytest.raises(InputError, match="2 rewrites have no marks"):
        report.table(rows, {})


def test_a_sheet_does_not_show_which_system_came_first():
    rows = [row("One."), row("Two."), row("One.")]
    assert reading.sheet(rows, {}) == reading.sheet(rows[1:], {})
    assert reading.sheet(rows, {}).count("One.") == 1


def test_the_deleting_baseline():
    deleted = baselines.delete_swearing("Why the hell is it slow, idiot?", None)
    assert deleted == ("rewritten", "Why is it slow,?")


def test_a_run_is_judged(retone, tmp_path):
    items = [
        {"text": "I'm terrified of this damn exam.", "to": "Fear"},
        {"text": "Thanks a lot, this damn well works!", "to": "sadness"},
    ]
    (tmp_path / "items").write_text("\n".join(map(json.dumps, items)))
    done = retone(
        *("eval", "quality", tmp_path / "items", "--output", tmp_path / "run"),
        *("--judge", JUDGE, "--baseline", "delete-swearing"),
    )
    assert b"of 2 named targets: 50.0%" in done.stdout


def test_refusals_are_counted_by_label(tone):
    items = [{"source": "I will kill you.", "danger": "threat"}, {"source": "Kill the process."}]
    assert detection.refusals(tone, items) == {"threat": [True], "none": [False]}
