import json
import random
from collections import Counter
from pathlib import Path

import pytest
import torch

from retone import EMOTIONS, InputError
from retone.emotions import CALM
from retone.models.classifier import Classifier
from retone.models.folder import Manifest
from retone.models.rewriter import Rewriter
from retone.models.search import Search
from retone.pipeline.api import SHIPPED
from retone.text.abuse import SWEARING
from retone.training import classifier, loop, pairs, rewriter
from retone.training.corpus import model_form, read_records, read_sets

ROOT = Path(__file__).parent.parent


def test_the_corpus_is_well_formed_and_holds_no_evaluation_message():
    held_out = {record["id"] for record in read_records(ROOT / "evaluation")}
    for folder in ("sets", "ratings", "marks"):
        for record in read_records(ROOT / "corpus" / folder):
            assert ("id" in record) != ("text" in record)
            assert record.get("id") not in held_out
            for version in record.get("rewrites", []):
                assert version["emotion"] in (*EMOTIONS, CALM)
                assert ("edits" in version) == ("id" in record)


def test_a_masked_group_is_always_filled_and_with_many_groups():
    filled = [model_form("[GROUP] and a [KIND] man", [], str(seed))[0] for seed in range(50)]
    assert not any("[" in text or "{" in text for text in filled)
    assert len({text.split(" and ")[0] for text in filled}) > 20


def test_pairs_never_aim_at_swearing_and_no_phrase_passes_the_cap(tmp_path):
    written = [r for r in read_records(ROOT / "corpus/sets") if "text" in r][::2]
    (tmp_path / "sets").mkdir()
    (tmp_path / "sets/written.jsonl").write_text("\n".join(map(json.dumps, written)))
    drawn = pairs.draw_pairs(read_sets(tmp_path, tmp_path), random.Random(0))
    assert {pair.target.emotion for pair in drawn} == {*EMOTIONS, CALM}
    assert not any(SWEARING.search(pair.target.text) for pair in drawn)

    uses = Counter(phrase for pair in drawn for phrase in pairs.added_phrases(pair))
    assert max(uses.values()) <= 1.1 * pairs.PHRASE_CAP * len(drawn)


def test_training_resumes_after_a_kill_and_runs_in_int8(tmp_path, monkeypatch, interrupt):
    monkeypatch.setenv("RETONE_CACHE", str(tmp_path / "cache"))
    texts = ["The cat sleeps.", "Prices rose by 5%."]
    examples = [classifier.Example(text, {"cat": float("cat" in text)}) for text in texts]
    manifest = Manifest("detector", *loop.ROBERTA, ["cat"])
    settings = loop.Settings(tmp_path / "model", epochs=10, batch_size=2, learning_rate=1e-3)
    steps = interrupt(classifier.Classifier, at_step=7)
    with pytest.raises(KeyboardInterrupt):
        classifier.train_classifier(manifest, examples, settings)
    classifier.train_classifier(manifest, examples, settings)

    assert sum(steps) == 11  # the ten steps, and the one that was cut short
    cat, prices = Classifier(settings.output, "detector").score(texts)
    assert cat.text["cat"] > 0.8 and prices.text["cat"] < 0.2
    with pytest.raises(InputError, match="already holds a model"):
        loop.Settings(settings.output)


def test_the_int8_search_agrees_with_the_trained_rewriter():
    source = "Who the hell moved my desk to the third floor?"
    prompt, folder = f"anger to annoyance: {source}", SHIPPED / "rewriter"
    search = Search(Rewriter(folder), prompt, source)
    found = search.more(1) + search.more(3)
    assert len({text for text, _ in found}) == 4

    reference = rewriter.Rewriter(Manifest.read(folder, "rewriter")).eval()
    loop.load_trained(reference, folder, "rewriter")
    errors = []
    for text, log_prob in found:
        batch = reference.collate([(prompt, text)])
        with torch.no_grad():
            cost = reference(**batch)["loss"] * (batch["labels"] >= 0).sum()
        errors.append(abs(log_prob + float(cost)))
    assert max(errors) < 0.75 and sum(errors) / len(errors) < 0.5, errors
