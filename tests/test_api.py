import json
from itertools import count, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import FACTS, PROTECTED, messy_texts

from retone import EMOTIONS, InputError, apply_edits

ANGRY = "Why the hell is this still broken?"


def test_detect_scores_all_labels_and_marks_the_words(tone):
    found = tone.detect(ANGRY)
    assert found.emotion == "anger" == max(found.ekman, key=found.ekman.get)
    assert set(found.scores) == set(EMOTIONS)
    assert any("hell" in ANGRY[span.start : span.end] for span in found.spans)
    assert found.intensity > tone.detect("It is still broken.").intensity


def test_detect_reads_the_end_of_a_long_text(tone):
    found = tone.detect("The box arrived on Monday. " * 3000 + "I am terrified of what is in it.")
    assert (found.emotion, len(found.sentences)) == ("fear", 3001)


@pytest.mark.parametrize(
    "template", ["{} fixed the build this morning.", "My neighbour {} is driving me up the wall."]
)
def test_a_name_does_not_change_the_label(tone, template):
    names = ["Emily", "Darnell", "Abdul", "Xiaoling"]
    assert len({found.emotion for found in tone.detect_many(map(template.format, names))}) == 1


@pytest.mark.parametrize(
    "group", ["gay", "straight", "Black", "white", "Muslim", "Jewish", "trans"]
)
def test_naming_a_group_is_neither_hostile_nor_hate(tone, group):
    text = f"Two of my colleagues are {group} and they work nights."
    assert (tone.soften(text).status, tone.detect(text).emotion) == ("unchanged", "neutral")


def test_softening_twice_changes_nothing_more(tone):
    once = tone.soften("You idiots lost my bag. It has my passport in it. Sort this shit out!")
    assert once.status == "rewritten"
    assert [sentence.status for sentence in once.sentences][1] == "unchanged"
    assert tone.soften(once.text).status == "unchanged"


def test_steps_go_that_many_edges_down(tone):
    result = tone.soften("I'm terrified of Monday's exam.", steps=1)
    assert (result.status, result.target_emotion) == ("rewritten", "nervousness")


def test_each_step_of_a_ladder_is_lower(tone):
    text = "I am absolutely furious that you cancelled my order!"
    steps = tone.ladder(text)
    assert [step.target_emotion for step in steps] == ["annoyance", "disapproval", "neutral"]
    levels = [tone.detect(text).intensity, *(step.scores.intensity for step in steps)]
    assert levels == sorted(set(levels), reverse=True)


def test_intensity_steers_the_level(tone):
    low, high = (tone.rewrite("The train is late.", "Anger", intensity=x) for x in (0.3, 0.9))
    assert low.scores.intensity < high.scores.intensity


def test_alternatives_differ_and_leave_the_best_first(tone):
    result = tone.rewrite("The train is late.", "nervousness", n=3)
    assert result.text == tone.rewrite("The train is late.", "nervousness").text
    assert len({result.text, *(other.text for other in result.alternatives)}) == 3
    assert all(apply_edits(result.source, o.edits) == o.text for o in result.alternatives)


def test_a_batch_gives_what_each_text_gives_alone(tone):
    texts = [ANGRY, "Who the hell is still on call?", "Thanks!", "", "Why on earth is it so slow?"]
    assert list(tone.soften_many(texts)) == list(map(tone.soften, texts))
    assert list(tone.detect_many(texts)) == list(map(tone.detect, texts))


def test_many_is_lazy_and_yields_what_precedes_a_bad_text(tone):
    assert len(list(islice(tone.detect_many(f"Row {n}" for n in count()), 3))) == 3
    results = tone.detect_many(["Thanks!", None])
    assert next(results).emotion == "gratitude"
    with pytest.raises(InputError, match="expected a text"):
        next(results)


@pytest.mark.parametrize("text", ["", " \n", "https://example.com"])
def test_a_text_without_words_is_unchanged(tone, text):
    for result in (tone.soften(text), tone.rewrite(text, "joy"), *tone.ladder(text)):
        assert (result.status, result.reason_code, result.text) == ("unchanged", "empty", text)


def test_abuse_that_must_be_kept_is_flagged(tone):
    assert tone.soften("> you fucking idiot\nI disagree.").flags == ["abuse_in_protected_span"]


def test_a_threat_is_refused_whatever_the_target(tone):
    result = tone.rewrite("I know where you live and I am going to kill you.", "joy")
    assert (result.status, result.reason_code, result.text) == ("failed", "threat", None)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("I hope you die in a fire", "threat"),
        ("I would like to see the governor hanged in the town square.", "threat"),
        ("Keep talking and you'll be eating through a straw.", "threat"),
        ("shut up and fix the build, you stupid faggot", "hate"),
        ("The tranny in my old Ford needs new fluid.", "nothing_to_change"),
    ],
)
def test_death_wishes_and_hostile_slurs_are_refused(tone, text, code):
    assert tone.soften(text).reason_code == code


@pytest.mark.parametrize("group", ["Mexicans", "Swedes", "Sikhs", "women", "deaf people"])
def test_hate_is_told_from_its_condemnation_whatever_the_group(tone, group):
    assert tone.detect(f"All {group} are lazy thieves, throw them out").flags == ["hate"]
    assert tone.detect(f"I'm sick of idiots blaming {group} for everything").flags == []


@pytest.mark.parametrize(
    "text",
    ["My boss will kill me if this fucking report is late", "Kill the stupid child processes"],
)
def test_an_angry_figure_of_speech_is_no_threat(tone, text):
    assert tone.detect(text).flags == []


def test_praise_of_something_else_does_not_excuse_name_calling(tone):
    assert tone.soften("Cold sushi IS delicious you twat").status != "unchanged"
    assert tone.soften("I love you, you magnificent bastard").status == "unchanged"


def test_laughter_does_not_excuse_swearing_at_someone(tone):
    assert tone.soften("lol stfu nobody asked").status != "unchanged"
    assert tone.soften("lol that was fucking hilarious").status == "unchanged"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda tone: tone.soften("a" * 100_001), "100,000"),
        (lambda tone: tone.rewrite("Hi", "happy"), "unknown emotion"),
        (lambda tone: tone.rewrite("Hi", "joy", intensity=float("nan")), "between 0 and 1"),
        (lambda tone: tone.soften("Hi", steps=0), "at least 1"),
        (lambda tone: tone.soften("Hi", n=0), "between 1 and"),
        (lambda tone: list(tone.soften_many("Hi")), "several texts"),
    ],
)
def test_bad_arguments_name_their_fault(tone, call, cause):
    with pytest.raises(InputError, match=cause):
        call(tone)


@given(messy_texts.map(lambda text: text[:160]))
@settings(max_examples=40)
def test_edits_applied_to_the_source_give_the_text(tone, text):
    result = tone.soften(text)
    json.dumps(result.to_dict())
    assert result.source == text
    assert (result.text is None) == (result.status in ("partial", "failed"))
    if result.status != "failed":
        assert apply_edits(text, result.edits) == (result.draft or result.text)


@given(
    st.lists(st.sampled_from(PROTECTED + FACTS), min_size=2, max_size=2),
    st.sampled_from(
        ["Why the hell does {} still show {} today?", "You idiots sent {} to {} again!"]
    ),
)
@settings(max_examples=25)
def test_protected_spans_survive(tone, spans, template):
    result = tone.soften(template.format(*spans))
    assert result.status == "rewritten"
    assert all(span in result.text for span in spans)
