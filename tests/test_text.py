import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import PROTECTED, messy_texts

from retone.text.abuse import ABUSE, SWEARING
from retone.text.edits import PIECE, apply_edits, diff
from retone.text.language import is_english
from retone.text.protected import numbers, protected_spans
from retone.text.split import PASSAGE_BYTES, split


def passages(text):
    return split(text, protected_spans(text))


def sentences(text):
    return [text[a:b] for passage in passages(text) for a, b in passage.sentences]


@given(messy_texts)
@settings(max_examples=500)
def test_the_pieces_of_any_text_rejoin_to_it(text):
    pieces, position = [], 0
    for passage in passages(text):
        for start, end in passage.sentences:
            assert position <= start < end
            pieces += [text[position:start], text[start:end]]
            position = end
    assert "".join(pieces) + text[position:] == text


@given(messy_texts)
@settings(max_examples=500)
def test_every_letter_is_either_read_or_protected(text):
    spans = [*protected_spans(text), *((p.start, p.end) for p in passages(text))]
    covered = {index for start, end in spans for index in range(start, end)}
    assert all(index in covered for index, c in enumerate(text) if c.isalpha() and c != "x")


@given(messy_texts)
@settings(max_examples=500)
def test_passages_fit_the_models_and_part_no_protected_span(text):
    for passage in passages(text):
        assert len(passage.text.encode()) <= PASSAGE_BYTES
        assert passage.edits_to(passage.text) == []
        for bound in (bound for span in passage.sentences for bound in span):
            assert not any(start < bound < end for start, end in protected_spans(text))


@given(messy_texts, st.randoms(use_true_random=False))
def test_edits_keep_protected_spans_and_everything_around_the_passage(text, rng):
    for passage in passages(text):
        pieces = PIECE.findall(passage.text)
        candidate = "".join("new" if p.isalpha() and rng.random() < 0.3 else p for p in pieces)
        result = apply_edits(text, passage.edits_to(candidate))
        assert result.startswith(text[: passage.start]) and result.endswith(text[passage.end :])
        assert all(original in result for original in passage.hidden.values())


@given(messy_texts, messy_texts)
def test_a_diff_turns_one_text_into_the_other(old, new):
    assert apply_edits(old, diff(old, new)) == new


@pytest.mark.parametrize("span", PROTECTED)
def test_protected_spans_are_found_whole(span):
    text = f"Look at {span}, please."
    assert [text[a:b] for a, b in protected_spans(text)] == [span]


@pytest.mark.parametrize("text", ["x < 3 and y > 2", "I <3 it", "at 10:30:45", "f@#k this", ">:("])
def test_ordinary_punctuation_is_not_protected(text):
    assert protected_spans(text) == []


def test_keep_terms_match_whole_words_in_any_case():
    assert protected_spans("ATLAS, not atlases. C++!", ["Atlas", "c++", ""]) == [(0, 5), (20, 23)]


def test_numbers_keep_sign_and_currency_but_masked_swearing_is_none():
    assert numbers("sh1t, v2.10.3 cost $1,249.50 at -5%") == ["v2.10.3", "$1,249.50", "-5%"]


def test_layout_is_left_out_of_sentences():
    text = "# Title\n- [x] done. Next one!! why\n```\ncode. More\n```\n> quoted\n1. item"
    assert sentences(text) == ["Title", "done.", "Next one!!", "why", "item"]


def test_a_wrapped_line_is_one_sentence_and_keeps_its_break():
    text = "I have been waiting for this damn parcel ever since the start\r\nof last month."
    (passage,) = passages(text)
    edits = passage.edits_to(passage.text.replace("damn ", ""))
    assert apply_edits(text, edits) == text.replace("damn ", "")


@pytest.mark.parametrize("unit", [".", "!", "(", "<a", "a@", "a.", "`", "{", "a_", "😀", "a(", "f"])
def test_a_wall_of_one_sign_is_split_without_hanging(unit):
    assert all(
        len(p.text.encode()) <= PASSAGE_BYTES for p in passages(unit * (100_000 // len(unit)))
    )


@pytest.mark.parametrize(
    "word", ["f***ing", "sh1t", "FUUUCK", "b*tch", "a$$hole", "goddamn", "wtf"]
)
def test_masked_swearing_is_swearing(word):
    assert SWEARING.search(f"this {word} thing")


@pytest.mark.parametrize("word", ["Scunthorpe", "assess", "shiitake", "fsck", "shell", "**bold**"])
def test_innocent_words_are_not_abuse(word):
    assert not ABUSE.search(f"this {word} thing")


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("omfg this stupid app crashd agian wtf", True),
        ("Why is 東京 missing?", True),
        ("lgtm", True),
        ("I wanna die", True),
        ("Putain, ça marche toujours pas", False),
        ("Das ist doch totaler Mist", False),
        ("Это полный бред", False),
        ("这个软件太烂了", False),
    ],
)
def test_language(text, english):
    assert is_english(text) == english
