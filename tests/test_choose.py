from dataclasses import replace

import pytest

from retone.engines.base import Proposal
from retone.pipeline.document import read_documents
from retone.pipeline.plan import plan_rewrite, plan_softening
from retone.text.shouting import unshouted

SOURCE = "The fucking printer is jammed and the damn scanner is offline."
HALFWAY = "The printer is jammed and the damn scanner is offline."
CIVIL = "The printer is jammed and the scanner is offline."


class Lookup:
    def __init__(self, rewrites):
        self.rewrites, self.asked = rewrites, []

    def propose(self, text, goal):
        self.asked.append(text)
        yield [Proposal(rewrite) for rewrite in self.rewrites[text]]


def move_for(tone, text, to=None):
    (document,) = read_documents([text], (), tone._detector)
    plan = plan_rewrite(document, tone.graph, to) if to else plan_softening(document, tone.graph)
    return plan.moves[0]


@pytest.mark.parametrize(
    ("rewrites", "chosen"),
    [
        ({SOURCE: [SOURCE, HALFWAY], HALFWAY: [CIVIL]}, [CIVIL]),
        ({SOURCE: [HALFWAY, CIVIL]}, [CIVIL]),
        ({SOURCE: [HALFWAY], HALFWAY: [CIVIL.replace("is jammed", "is not jammed")]}, []),
        ({SOURCE: [HALFWAY.replace("The printer", "Printer 7")]}, []),
    ],
    ids=["finished", "not needed", "still checked", "not from a damaged one"],
)
def test_a_half_calmed_candidate_gets_a_second_pass(tone, rewrites, chosen):
    engine = Lookup(rewrites)
    choice = replace(tone._chooser, engine=engine).choose(move_for(tone, SOURCE))
    assert [candidate.text for candidate in choice.candidates] == chosen
    assert engine.asked == list(rewrites)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("WHERE IS MY REFUND?? I'M STILL WAITING", "Where is my refund?? I'm still waiting"),
        ("WHY IS NASA STILL USING {0} AND 5GB", "Why is NASA still using {0} and 5GB"),
        ("so WHERE THE HELL is it", "so where the hell is it"),
        ("BANK OF AMERICA lost my damn check.", None),
        ("the damn flight to NEW YORK CITY", None),
        ("This shitty query SELECT NAME FROM USERS times out", None),
        ("It is BROKEN AGAIN", None),
        ('"FILE NOT FOUND"', None),
        ("JAXA, ISRO, CNES", None),
    ],
)
def test_shouting_is_lowered_but_not_acronyms_or_quotes(tone, text, expected):
    assert unshouted(text, tone._detector.is_common_word) == (expected or text)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("WHO THE FUCK DELETED THE STAGING DATABASE", "deleted the staging database"),
        ("WHERE THE HELL IS MY REFUND?? I CANCELLED THE SUBSCRIPTION", "the subscription"),
    ],
)
def test_a_shouted_message_is_calmed_whole(tone, text, kept):
    assert kept in tone.soften(text).text


def test_a_candidate_that_reads_as_the_target_beats_an_equal_one_that_does_not(tone):
    move = move_for(tone, "The train is late.", "nervousness")
    (candidate,) = tone._chooser.choose(move).candidates
    right, other = (
        tone._chooser.objective.value(candidate.scores, emotion, move, 0)
        for emotion in ("nervousness", "fear")
    )
    assert right > other
