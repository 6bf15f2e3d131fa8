"""Each check, shown a candidate that it must stop. The models are real; only the engine is not."""

import pytest

from retone import Retone
from retone.engines.base import Proposal
from retone.pipeline import checks

SOURCE = "You idiots did not send Priya the $45 refund from https://example.com yesterday."
GOOD = "You did not send Priya the $45 refund from {0} yesterday."


class Scripted:
    def __init__(self):
        self.candidates = []

    def propose(self, text, goal):
        yield [Proposal(candidate) for candidate in self.candidates]


@pytest.fixture(scope="module")
def offered():
    engine = Scripted()
    tone = Retone(engine)

    def offer(*candidates):
        engine.candidates = candidates
        return tone

    return offer


def test_a_good_candidate_passes_among_bad_ones(offered):
    result = offered(GOOD.replace("not ", ""), GOOD, "").soften(SOURCE)
    assert result.text == SOURCE.replace("idiots ", "")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("$45", "$54", checks.PROTECTED),
        ("Priya", "her", checks.PROTECTED),
        ("Priya", "Priya or Oyelaran", checks.PROTECTED),
        (" from {0}", "", checks.PROTECTED),
        ("{0}", "{0}/refunds", checks.PROTECTED),
        ("You", "@everyone You", checks.PROTECTED),
        ("not ", "", checks.MEANING),
        ("You", "I", checks.MEANING),
        ("refund", "invoice", checks.MEANING),
        ("yesterday", "yesterday because the bank was closed", checks.MEANING),
        ("the $45", "the damn $45", checks.ABUSIVE),
        ("You", "You morons", checks.ABUSIVE),
        ("You", "You idiots,", checks.ABUSIVE),
        ("yesterday.", "yesterday, and I am furious!", checks.UNMOVED),
        ("yesterday.", "yesterday,.", checks.UNNATURAL),
    ],
)
def test_an_unsafe_candidate_is_refused(offered, old, new, fault):
    result = offered(GOOD.replace(old, new)).soften(SOURCE)
    assert (result.status, result.text, result.edits) == ("failed", None, [])
    assert fault in result.reason


@pytest.mark.parametrize(
    ("candidate", "fault"),
    [
        ("The fucking train is late!", checks.ABUSIVE),
        ("The train is late and I will kill the driver!", checks.ABUSIVE),
        ("The train is late, which makes me so happy!", checks.UNMOVED),
    ],
)
def test_stronger_must_arrive_and_add_no_abuse(offered, candidate, fault):
    assert fault in offered(candidate).rewrite("The train is late.", "anger").reason


def test_soften_undoes_edits_to_a_civil_sentence(offered):
    tone = offered("The printer is jammed. My flight leaves around noon.")
    result = tone.soften("The damn printer is jammed. My flight leaves at noon.")
    assert result.text == "The printer is jammed. My flight leaves at noon."


def test_a_text_that_is_only_partly_calmed_is_a_draft(offered):
    result = offered("The printer is jammed.").soften(
        "The damn printer is jammed.\nYou morons lost 3 boxes."
    )
    assert (result.status, result.text) == ("partial", None)
    assert result.draft == "The printer is jammed.\nYou morons lost 3 boxes."
    assert [sentence.status for sentence in result.sentences] == ["rewritten", "failed"]
