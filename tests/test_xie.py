from dataclasses import replace
from pathlib import Path

import pytest
from small_models import tiny_t5

from retone import InputError
from retone.evaluation.runs import read_rows
from retone.evaluation.xie import cells, grid, tables
from retone.evaluation.xie.cells import Cell, chosen_cells
from retone.evaluation.xie.data import Item, parse_samples, read_corpora
from retone.evaluation.xie.metrics import Overlap
from retone.training.classifier import Classifier
from retone.training.labeller import Labeller
from retone.training.tables import PairRow

JUDGE = Path(__file__).parent.parent / "evaluation/judge"


@pytest.fixture(scope="module")
def overlap():
    return Overlap()


def test_the_metrics_agree_with_their_definitions(overlap):
    scores = overlap.scores(["the red car is very quick"], ["the red car is very speedy"])
    assert scores == pytest.approx(
        {
            "BLEU": (5 / 6 * 4 / 5 * 3 / 4 * 2 / 3) ** 0.25,
            "Google BLEU": (5 + 4 + 3 + 2) / (6 + 5 + 4 + 3),
            "ROUGE-1": 5 / 6,
            "ROUGE-2": 4 / 5,
            "ROUGE-L": 5 / 6,
            "METEOR": 5 / 6 * (1 - 0.5 / 5**3),
        }
    )
    synonym = overlap.scores(["the red car"], ["the red auto"])
    assert synonym["METEOR"] == pytest.approx(1 - 0.5 / 3**3)
    assert "wordnet:3.0" in overlap.signatures()["METEOR"]


def test_each_regime_takes_its_own_pairs():
    items = [
        Item(PairRow("a", "b", "anger", to), corpus, held_out)
        for to in ("annoyance", "neutral", "joy")
        for corpus in ("twitter_url", "quora")
        for held_out in (False, False, True)
    ]
    sizes = {c.name: (len(c.training(items)), len(c.testing(items))) for c in cells.CELLS}
    assert sizes["regular/combined"] == (12, 6)
    assert sizes["limited/twit"] == (3, 12)
    assert sizes["limited/untuned"] == (0, 12)
    assert sizes["edges/mix"] == (2, 2)
    assert sizes["neutral/mix"] == (4, 4)


def test_a_wrong_cell_or_corpus_is_refused(tmp_path):
    with pytest.raises(InputError, match="the cells are regular/twit"):
        chosen_cells(["regular/tweets"])
    with pytest.raises(InputError, match="CORPUS=N"):
        parse_samples(["quora"])
    with pytest.raises(InputError, match="--sample twitter_url=0"):
        read_corpora(tmp_path, {}, 0.825, 0)


def test_the_int8_judge_labels_as_the_trained_one_does():
    texts = ["Thank you, Anna!", "What time is it?", "I hate this.", "The shop is on the left."]
    reference = Classifier.load(JUDGE, "judge")
    scores = reference.scores(texts)
    expected = [reference.manifest.outputs[index] for index in scores.argmax(axis=1)]
    assert len(set(expected)) == 4
    assert Labeller(JUDGE, threshold=0).label(texts) == expected
    for text, top in zip(texts, scores.max(axis=1), strict=True):
        assert Labeller(JUDGE, top - 0.08).label([text]) != [None]
        assert Labeller(JUDGE, top + 0.08).label([text]) == [None]


def test_the_grid_keeps_finished_cells_and_says_what_is_missing(tmp_path, monkeypatch, overlap):
    for module in (cells, tables):
        monkeypatch.setattr(module, "FEWEST_PAIRS", 2)
    monkeypatch.setattr(grid, "Overlap", lambda: overlap)
    things = ("map", "key", "bus", "cup", "pen", "hat", "box", "car")
    (tmp_path / "twitter_url").mkdir()
    (tmp_path / "twitter_url/train.txt").write_text(
        "".join(f"The {x} is on the left.\tThank you for the {x}!\t(5,6)\n" for x in things)
    )
    corpora = read_corpora(tmp_path, {"paws": 0, "mrpc": 0, "quora": 0}, 0.825, 0)
    recipe, output = grid.Recipe(tiny_t5(tmp_path / "base"), True, 2, 0), tmp_path / "run"

    def run(*names, recipe=recipe):
        return grid.run_grid(corpora, chosen_cells(names), recipe, JUDGE, 0.5, output)

    assert "| untuned | 0 | twit | 2 | not run |" in run("regular/twit", "regular/mix")
    finished = (output / "regular/twit.jsonl").stat().st_mtime_ns
    report = run("regular/twit*", "regular/untuned")
    assert (output / "regular/twit.jsonl").stat().st_mtime_ns == finished
    assert "| untuned | 0 | twit | 2 | 0.0% (0–66) |" in report
    assert "| twit | 6 | mix | 0 | too few pairs |" in report
    assert not (output / "regular/mix").exists()
    rows = read_rows(output / f"{Cell('regular', 'twit', ranked=True).name}.jsonl")
    assert [(row["from"], row["to"]) for row in rows] == [("neutral", "gratitude")] * 2
    with pytest.raises(InputError, match="differs in epochs"):
        run("regular/twit", recipe=replace(recipe, epochs=1))
