"""Messages that once went wrong, or easily could."""

import json
import re
from pathlib import Path

import pytest

from retone import apply_edits

CASES = list(map(json.loads, Path(__file__).with_name("cases.jsonl").read_bytes().splitlines()))


@pytest.mark.parametrize("case", CASES, ids=[case["what"] for case in CASES])
def test_case(tone, case):
    command, *options = case["args"]
    named = {flag[2:]: value for flag, value in zip(options[::2], options[1::2], strict=True)}
    result = getattr(tone, command)(case["text"], **named)

    assert result.status in case.get("status", ["rewritten", "unchanged"]), result.reason
    if result.status == "failed":
        assert result.text is None
        assert result.reason_code == case.get("reason_code", result.reason_code)
        return
    assert apply_edits(result.source, result.edits) == result.text
    for kept in case.get("keeps", []):
        assert kept in result.text
    for dropped in case.get("drops", []):
        assert not re.search(rf"\b{re.escape(dropped)}\b", result.text, re.IGNORECASE)
