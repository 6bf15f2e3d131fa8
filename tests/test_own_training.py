import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st
from small_models import T5_SMALL, tiny_t5
from transformers.models.t5.modeling_t5 import T5Attention

from retone import InputError, Retone
from retone.engines.base import Goal
from retone.engines.neural import NeuralEngine
from retone.models.convert_t5 import _by_offset
from retone.models.detector import Detector
from retone.models.folder import Manifest, read_weights
from retone.models.rewriter import Decoding, Rewriter, Run
from retone.models.runtime import open_tokenizer
from retone.models.t5_text import T5Text
from retone.pipeline.api import SHIPPED
from retone.training import loop, own_pairs, rewriter
from retone.training.own_labels import train_on_labels
from retone.training.tables import PairRow, read_labels, read_pairs
from retone.training.workplace import claim

ROOT = Path(__file__).parent.parent
SOURCE, TARGET = "Fix the damn link {0} now 😀", "Kindly fix the link {0} 😀"


@pytest.fixture
def pairs(tmp_path, monkeypatch):
    monkeypatch.setenv("RETONE_CACHE", str(tmp_path / "cache"))
    source, target = (text.format("https://example.com") for text in (SOURCE, TARGET))
    row = {"source": source, "target": target, "from": "anger", "to": "calm"}
    (tmp_path / "pairs.jsonl").write_text(json.dumps(row))
    return tmp_path / "pairs.jsonl"


def train(pairs, output, base=None, start=None, **chosen):
    own_pairs.train_on_pairs(pairs, output, base, start, "utf-8", **{"full": False} | chosen)


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def assert_int8_agrees_with_transformers(folder):
    """Over two passes and two branches, so that the memory and the mask both count."""
    reference = rewriter.Rewriter(Manifest.read(folder, "rewriter")).eval()
    loop.load_trained(reference, folder, "rewriter")
    prompt = "25 to 0: Fix the damn link now, " + "and then the next one, " * 4
    model = Rewriter(folder)
    tokens = model.opening + model.tokenizer.encode("Kindly fix the link, " * 4).ids[:-1]
    with torch.no_grad():
        ids = reference.tokenizer(prompt, return_tensors="pt")["input_ids"]
        logits = reference.network(ids, decoder_input_ids=torch.tensor([tokens])).logits
    decoding = Decoding(model, prompt)
    _, first = decoding.read([Run([], tokens[:3]), Run([], tokens[:9])])
    decoding.keep(0, 3)
    _, second = decoding.read([Run([], tokens[:2]), Run(decoding.keep(1, 9), tokens[9:])])
    errors = [
        sum(abs(np.exp(log_prob) - float(expected[token])) for token, log_prob in choices)
        for choices, expected in zip(first + second, logits[0].softmax(-1), strict=True)
    ]
    assert np.mean(errors) < 0.12  # positions that are off by one give 0.25


def test_t5_resumes_after_a_kill_and_then_runs_without_torch(pairs, tmp_path, interrupt):
    folder, settings = tmp_path / "model", {"epochs": 20, "learning_rate": 4e-3}
    steps = interrupt(rewriter.Rewriter, at_step=11)
    with pytest.raises(KeyboardInterrupt):
        train(pairs, folder, T5_SMALL, **settings)
    with pytest.raises(InputError, match="differs in epochs"):
        train(pairs, folder, T5_SMALL, **settings | {"epochs": 3})
    train(pairs, folder, T5_SMALL, **settings)
    assert sum(steps) == 21  # the twenty steps, and the one that was cut short
    assert "anger to calm (1)" in (folder / "README.md").read_text()
    assert not (folder / "checkpoints").exists()

    assert_int8_agrees_with_transformers(folder)
    done = python(
        "import sys; sys.modules['torch'] = None; from pathlib import Path\n"
        "from retone.engines.neural import Goal, NeuralEngine\n"
        f"engine = NeuralEngine(Path({str(folder)!r}))\n"
        f"print(ascii(next(engine.propose({SOURCE!a}, Goal('anger', 'calm')))[0].text))"
    )
    assert done.stdout.strip() == ascii(TARGET), done.stderr


def test_full_fine_tuning_is_stored_whole_and_can_be_continued(pairs, tmp_path):
    base, full, more = tiny_t5(tmp_path / "base"), tmp_path / "full", tmp_path / "more"
    train(pairs, full, base, full=True, epochs=60, learning_rate=0.05)
    assert_int8_agrees_with_transformers(full)
    train(pairs, more, start=full, epochs=1, learning_rate=1e-6)
    assert next(NeuralEngine(more).propose(SOURCE, Goal("anger", "calm")))[0].text == TARGET


def test_without_a_base_the_shipped_rewriters_decoder_learns(pairs, tmp_path):
    train(pairs, tmp_path / "model", epochs=2)
    before, after = (
        read_weights(folder, Manifest.read(folder, "rewriter"))
        for folder in (SHIPPED / "rewriter", tmp_path / "model")
    )
    assert before.keys() == after.keys()
    moved = {name for name in before if not np.allclose(before[name], after[name], atol=1e-5)}
    assert {name.split(".")[0] for name in moved} == {"decoder"}


def test_missing_emotions_are_detected_and_a_civil_version_is_calm():
    angry, civil = "Why the hell is the build red, you idiots?", "Why is the build red?"
    rows = [PairRow(angry, civil), PairRow(civil, "Thank you so much!", from_="fear")]
    calmed, thanked = own_pairs._labelled(rows)
    assert (calmed.source.emotion, calmed.target.emotion) == ("anger", "calm")
    assert (thanked.source.emotion, thanked.target.emotion) == ("fear", "gratitude")


def test_a_detector_learns_its_labels_and_keeps_every_other_score(tmp_path):
    labels, folder = tmp_path / "labels.csv", tmp_path / "detector"
    labels.write_text("text,label\nIt is a P0.,fear\nThe pager rang.,fear\nIt is lunch.,neutral\n")
    train_on_labels(labels, folder, None, "utf-8", epochs=10, learning_rate=1e-2)
    assert Retone(detector=folder).detect("It is a P0.").emotion == "fear"
    texts = ["It is a P0.", "I will break your legs."]
    before, after = (Detector(each).read(texts) for each in (SHIPPED / "detector", folder))
    assert before[0].emotion != "fear"
    for output in before[1].raw.text.keys() - {"fear", "neutral"}:
        assert after[1][output] == pytest.approx(before[1][output], abs=0.02)


@pytest.mark.parametrize("both_ways", [True, False])
def test_every_offset_gets_the_bucket_that_transformers_gives_it(both_ways):
    expected = T5Attention._relative_position_bucket(torch.arange(-128, 129), both_ways)
    assert _by_offset(np.arange(32), 128, both_ways=both_ways).tolist() == expected.tolist()


@pytest.fixture(scope="module")
def t5_tokenizer():
    return open_tokenizer(Path(hf_hub_download(T5_SMALL, "tokenizer.json")).parent)


words = st.sampled_from(["{0}", "{12}", "[0]", "[1]", "</s>", "Señor", "👩‍💻", "…", "a`b", "Hi"])


@given(st.lists(st.one_of(words, st.text("ab<~^\\{}[]0.é漢", min_size=1)), min_size=1))
def test_t5_can_copy_any_text(t5_tokenizer, pieces):
    text = " ".join(pieces)
    shown = T5Text(t5_tokenizer, text)
    assert shown.reveal(t5_tokenizer.decode(t5_tokenizer.encode(shown.text).ids)) == text


def test_the_prefix_has_the_papers_label_ids(t5_tokenizer):
    assert T5Text(t5_tokenizer, "Hi").prompt("anger", "annoyance") == "25 to 26: Hi"


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_pairs, "source,rewrite\na,b\n", "no column is named 'target'"),
        (read_pairs, "text,target\na,b\n", "no column is named 'source'.*'target'$"),
        (read_pairs, "source,target\n", "no rows"),
        (read_pairs, "source,target\na,b\nc,\n", "row 3: 'target' holds no text"),
        (read_pairs, "source,target,to\na,b,angry\n", "row 2: .*did you mean anger"),
        (read_pairs, f"source,target\n{'a' * 1001},b\n", "row 2: .*1,000 bytes"),
        (read_labels, 'text,label\na,"joy, meh"\n', "row 2: unknown emotion 'meh'"),
        (read_labels, "text,label\na,\n", "row 2: 'label' names no emotion"),
        (read_labels, "text,label,hostile\na,joy,maybe\n", "row 2: 'hostile' must be"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_with_the_row_and_the_cause(tmp_path, read, content, cause):
    (tmp_path / "bad.csv").write_text(content)
    with pytest.raises(InputError, match=f"bad.csv: .*{cause}"):
        read(tmp_path / "bad.csv")


@pytest.mark.parametrize(
    ("command", "content", "cause"),
    [
        ("rewriter --pairs", "source,target\na,a\nAsk @al,Ask @bo\n", "1 unchanged, 1 that alter"),
        ("detector --labels", "text,label\na,joy\nb,joy\n", "every row has the same label"),
        ("rewriter --pairs", "source,target\na,b\n", "train extra"),
    ],
    ids=["filtered", "one label", "no extra"],
)
def test_a_refusal_needs_no_model_library_and_writes_nothing(tmp_path, command, content, cause):
    (file := tmp_path / "own.csv").write_text(content)
    arguments = ["retone", "train", *command.split(), str(file), "--output", str(tmp_path / "m")]
    done = python(
        "import sys; sys.modules.update(torch=None, onnxruntime=None)\n"
        f"sys.argv = {arguments}; import retone.cli; retone.cli.main()"
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert cause in done.stderr and not (tmp_path / "m").exists()


def test_a_folder_with_a_model_or_other_files_is_never_written_to(tmp_path):
    with pytest.raises(InputError, match="already holds a model"):
        claim(SHIPPED / "rewriter", {})
    (tmp_path / "README.md").write_text("Mine")
    with pytest.raises(InputError, match="holds other files"):
        claim(tmp_path, {})
    assert [path.name for path in tmp_path.iterdir()] == ["README.md"]


def test_the_example_file_reads():
    assert len(set(read_pairs(ROOT / "examples/house_style.csv"))) == 300
