"""Selection, substitution, objective and search, each alone."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retone import InputError, ModelError
from retone.engines.base import Goal
from retone.lexical import wordnet
from retone.lexical.grammar import Agreeing, in_place
from retone.lexical.lexicon import read_lexicon
from retone.lexical.objective import Objective, Scorer
from retone.lexical.options import Options
from retone.lexical.phrases import InContext, Phrases
from retone.lexical.presets import Models, recipe
from retone.lexical.seams import Seams
from retone.lexical.search import Product
from retone.lexical.sentence import Change, Sentence
from retone.lexical.substitution import InformedNeighbours
from retone.lexical.vectors import read_vectors
from retone.pipeline.api import SHIPPED
from retone.text.abuse import ABUSE

EMOTION_ONLY = {"similarity": 0, "fluency": 0}
TEXT = "I am so happy about the lovely weather"
FEAR = Goal("joy", "fear")


@pytest.fixture(scope="module")
def models():
    return Models()


def change(text, old, new):
    """Of the first `old` in the text."""
    sentence, wanted = Sentence(text), Sentence(old).words
    start = next(i for i in range(99) if sentence.words[i : i + len(wanted)] == wanted)
    return sentence, Change((start, start + len(wanted)), new)


@pytest.mark.parametrize(
    ("preset", "settings", "count"),
    [("at-un", {}, 22_800), ("at-in", {}, 1950), ("at-in", {"q": 4}, 3 * 25 + 25**2)],
)
def test_the_presets_make_as_many_variations_as_the_paper(models, preset, settings, count):
    made = replace(recipe(Options(preset, EMOTION_ONLY | settings), models), offers_abuse=True)
    assert len(set(made.search.variations(made.problem(TEXT, FEAR)))) == count


@pytest.mark.parametrize("preset", ["bf-wn", "at-wn", "at-in", "bf-in"])
def test_a_preset_raises_the_targets_probability(models, preset):
    classifier = models.classifier()
    before = classifier.probabilities([Sentence(TEXT).words])[0, classifier.column("sadness")]
    best = recipe(Options(preset, EMOTION_ONLY), models).best(TEXT, Goal("joy", "grief"))
    assert best.value > before + 0.3


def test_attention_falls_on_the_emotion_word(models):
    words = Sentence("the bus made me furious on the way to work").words
    attention = models.classifier().attention(words)
    assert attention.sum() == pytest.approx(1) and words[attention.argmax()] == "furious"


def test_no_abuse_is_offered(models):
    made, goal = recipe(Options("bf-in", EMOTION_ONLY), models), Goal("joy", "anger")

    def rude(chosen):
        changes = chosen.problem(TEXT, goal).changes.values()
        return [c for some in changes for c in some if ABUSE.search(c.text)]

    assert rude(replace(made, offers_abuse=True)) and not rude(made)


def test_wordnet_goes_by_part_of_speech():
    source = wordnet.WordNet(["unhappy", "glad", "canine", "puppy", "chase", "table"])

    def found(text, word):
        sentence, place = change(text, word, "")
        return {c.text: c.reason.split()[1] for c in source.substitutes(sentence, place.slot, FEAR)}

    assert found("a happy dog", "happy") == {"glad": "synonym", "unhappy": "antonym"}
    assert found("a happy dog", "dog") == {"canine": "hypernym", "puppy": "hyponym"}
    assert not found("a happy dog", "a")


def test_a_missing_wordnet_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    monkeypatch.setattr("nltk.data.path", [str(tmp_path)])
    with pytest.raises(ModelError, match="nltk.downloader wordnet"):
        wordnet.WordNet([])


@pytest.mark.parametrize("header", ["", "5 2\n"])
def test_informed_neighbours_follow_the_papers_score(tmp_path, header):
    (tmp_path / "v").write_text(header + "ok 1 0\nglad 1 .5\ngrim 1 -.5\nyay 0 1\neek 0 -1\n")
    (tmp_path / "l").write_text("yay\tjoy\t1\r\neek\tfear\t1\r\neek\tjoy\t0\r\nok\ttrust\t1\r\n")
    words = ["ok", "glad", "grim", "yay", "eek"]
    vectors, lexicon = read_vectors(tmp_path / "v", words), read_lexicon(tmp_path / "l")
    source = InformedNeighbours(vectors, words, lexicon, u=2, v=1)
    (found,) = source.substitutes(Sentence("OK"), (0, 1), Goal("", "nervousness"))
    assert (found.text, found.reason) == ("grim", "cosine 0.89, leans +0.89")
    assert not source.substitutes(Sentence("unknown"), (0, 1), FEAR)


@pytest.mark.parametrize("content", [b"", b"ok 1 x", b"no 1 2\nok 1", b"ok nan 1", b"ok \xff\xfe"])
def test_bad_vectors_and_lexicons_are_refused(tmp_path, content):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(InputError):
        read_vectors(tmp_path / "bad", {"ok"})
    with pytest.raises(InputError):
        read_lexicon(tmp_path / "bad")


@dataclass
class Made(Scorer):
    """Each change has its own effect, and each variation a little besides."""

    terms: tuple
    scaled: bool = False
    measured: int = 0

    def score(self, batch):
        def chance(key):
            return hashlib.sha1(f"{self.terms}{key}".encode()).digest()[0] / 255

        self.measured += len(batch.variations)
        values = [0.05 * chance(v) - sum(chance(c) for c in v) / 4 for v in batch.variations]
        return {self.terms[0]: np.array(values, np.float32)}


@pytest.mark.parametrize("target", ["fear", "anger", "surprise"])
def test_pruning_measures_a_tenth_and_finds_one_of_the_best(models, target):
    made = recipe(Options("at-in", EMOTION_ONLY), models)
    dear = [Made(("similarity",)), Made(("fluency",), scaled=True)]
    objective = Objective([*made.objective.scorers, *dear], emotion=1, similarity=1, fluency=1)
    made = replace(made, objective=objective)
    pick = replace(made, search=Product(effort=72)).best(TEXT, Goal("joy", target))
    assert max(scorer.measured for scorer in dear) < 200
    (everything,) = replace(made, search=Product()).rounds(TEXT, Goal("joy", target))
    assert pick.text in [scored.text for scored in everything[:5]]


@given(st.lists(st.floats(-9, 0, width=32), min_size=1, max_size=5))
def test_scaled_fluency_stays_between_0_and_1_and_the_best_gets_1(losses):
    objective = Objective([Made(("fluency",), scaled=True)], fluency=3)
    values = objective.value(objective.scale({"fluency": np.array(losses)}))
    assert values.min() >= 0 and values[np.argmax(losses)] == values.max() == 1


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("What a stupid idea.", "stupid", "unwise", "What an unwise idea."),
        ("An awful day.", "awful", "useful", "A useful day."),
        ("It's a damn honest reply", "damn", "", "It's an honest reply"),
        ("Damn, the build broke.", "damn", "", "The build broke."),
        ("CRAP! Didn't see it.", "crap", "", "Didn't see it."),
        ("It broke, dammit.", "dammit", "", "It broke."),
        ("See (stupid bug) below", "stupid", "", "See (bug) below"),
        ("Hate this.", "hate", "i dislike", "I dislike this."),
        ("hate this, i do", "hate", "i dislike", "i dislike this, i do"),
        ("I HATE THIS", "hate", "dislike", "I DISLIKE THIS"),
        ("Fix it!!! Now", "!!!", ".", "Fix it. Now"),
        ("The bus left.", "", "sadly ,", "Sadly, the bus left."),
        ("Sarah left.", "", "sadly ,", "Sadly, Sarah left."),
        ("I'm off.", "", "sadly ,", "Sadly, I'm off."),
        ("NASA called.", "", "wow !", "Wow! NASA called."),
        ("{0} left", "", "sadly ,", "sadly, {0} left"),
    ],
)
def test_the_words_around_a_change_agree(models, text, old, new, expected):
    sentence, made = change(text, old, new)
    assert Agreeing(models.masked_lm.is_name)(sentence, (made,)) == expected


@given(st.lists(st.sampled_from(["Cat", "sat", ",", "{0}", "é", "3", "😡"]), min_size=1), st.data())
def test_both_writers_keep_all_the_other_words(words, data):
    sentence = Sentence(" ".join(words))
    index = data.draw(st.integers(0, len(words) - 1))
    variation = (Change((index, index + 1), "new"),)
    for write in (in_place, Agreeing(lambda _: False)):
        assert Sentence(write(sentence, variation)).words == sentence.words_after(variation)


@pytest.mark.parametrize(
    ("text", "old", "new", "holds"),
    [
        ("Send the idiots who made it home.", "idiots", "", False),
        ("They were too lazy to work the land.", "lazy", "", False),
        ("Send the idiots who made it home.", "idiots", "people", True),
        ("So why the hell do you think so?", "the hell", "", True),
        ("Why the hell is {0} down again, {1}?", "the hell", "", True),
    ],
)
def test_a_change_that_breaks_the_grammar_is_caught(models, text, old, new, holds):
    sentence, made = change(text, old, new)
    seams = Seams(models.masked_lm, sentence, Agreeing(models.masked_lm.is_name))
    assert seams.hold(made) is holds


def test_a_known_change_is_inflected_for_another_form():
    sentence, place = change("He hates it", "hates", "")
    found = Phrases(SHIPPED / "phrases", 50).substitutes(
        sentence, place.slot, Goal("", "disapproval")
    )
    borrowed = {c.text for c in found if c.reason.startswith("as for")}
    assert {"objects to", "doesn't approve of"} <= borrowed and "object to" not in borrowed


def test_the_masked_model_picks_the_form_that_fits(models):
    source = InContext(models.masked_lm, {"fear": ["scared", "scares", "scary"]}, v=1)
    for text, old, new in [
        ("It always annoys me when he does that.", "annoys", "scares"),
        ("It was a great movie.", "great", "scary"),
    ]:
        sentence, place = change(text, old, "")
        assert [c.text for c in source.substitutes(sentence, place.slot, FEAR)] == [new]
