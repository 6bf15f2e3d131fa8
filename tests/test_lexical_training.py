"""The lexical engine's training, its models against PyTorch's, and the paper's experiments."""

import csv
import json
import random

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from retone import EKMAN, InputError
from retone.evaluation import bws
from retone.evaluation.helbig.lab import Lab
from retone.evaluation.helbig.study import study
from retone.evaluation.helbig.tradeoff import tradeoff
from retone.evaluation.helbig.transfer import transfer
from retone.evaluation.runs import read_rows
from retone.lexical.classifier import EmotionClassifier
from retone.models.folder import Manifest, read_weights
from retone.models.language import Bert, Gpt
from retone.pipeline.api import SHIPPED
from retone.training.bilstm import Network, train_bilstm
from retone.training.labelled import read_labelled

FEELINGS = dict(zip(EKMAN, ["angry", "sick", "afraid", "happy", "sad", "amazed"], strict=True))
THINGS = ["dog", "exam", "trip", "news", "game", "party"]
EXAMPLES = [(f"the {thing} {w}", label) for thing in THINGS for label, w in FEELINGS.items()] * 4
WORDS = ["the", *THINGS, *FEELINGS.values()]


def test_shared_states_give_what_pytorch_gives():
    folder = SHIPPED / "classifier"
    classifier = EmotionClassifier(folder)
    weights = read_weights(folder, Manifest.read(folder, "classifier"))
    network = Network(300, len(classifier.labels)).eval()
    network.load_state_dict({name: torch.tensor(weights[name]) for name in network.state_dict()})
    rng = random.Random(0)
    texts = [rng.choices(WORDS, k=rng.randint(1, 5)) for _ in range(100)]
    vectors = (torch.tensor(classifier.vectors.of(text))[None] for text in texts)
    expected = torch.cat([network(row).softmax(-1) for row in vectors]).detach().numpy()
    found = classifier.probabilities(texts)
    assert np.abs(found - expected).max() < 0.02
    assert classifier.probabilities(texts[7:8])[0] == pytest.approx(found[7], abs=1e-3)


def test_a_users_file_and_vectors_train_a_classifier(tmp_path):
    with (tmp_path / "texts.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *EXAMPLES])
    rows = (" ".join([word, *map(str, row)]) for word, row in zip(WORDS, np.eye(13) * 5))  # noqa: B905
    (tmp_path / "vectors.txt").write_text("\n".join(rows))
    examples = read_labelled(tmp_path / "texts.csv")
    train_bilstm(examples, tmp_path / "model", 6, tmp_path / "vectors.txt")
    trained = EmotionClassifier(tmp_path / "model")
    best = trained.probabilities([["my", "dog", word] for word in FEELINGS.values()]).argmax(1)
    assert [trained.labels[index] for index in best] == list(FEELINGS)
    assert trained.lexicon["fear"] == ["afraid"]
    with pytest.raises(InputError, match="knows only"):
        trained.column("calm")
    with pytest.raises(InputError, match="already holds"):
        train_bilstm(examples, tmp_path / "model")


@pytest.mark.parametrize("content", ["text\nHi", "text,label\nHi,cross", "text,label\nHi"])
def test_a_bad_labelled_file_is_refused(tmp_path, content):
    (tmp_path / "bad.csv").write_text(content)
    with pytest.raises(InputError):
        read_labelled(tmp_path / "bad.csv")


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """BERT and GPT with random weights: PyTorch's, and retone's conversions of them."""
    bases = tmp_path_factory.mktemp("bases")
    tokenizer = Tokenizer(models.WordLevel({w: i for i, w in enumerate(WORDS)}, unk_token="the"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    shape |= {"vocab_size": len(WORDS), "initializer_range": 0.2}
    bert = transformers.BertModel(transformers.BertConfig(intermediate_size=64, **shape)).eval()
    gpt = transformers.OpenAIGPTLMHeadModel(transformers.OpenAIGPTConfig(**shape)).eval()
    for name, network in (("bert-base-uncased", bert), ("openai-gpt", gpt.transformer)):
        network.save_pretrained(bases / name)
        tokenizer.save(str(bases / name / "tokenizer.json"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RETONE_BASES", str(bases))
        patch.setenv("RETONE_CACHE", str(bases / "cache"))
        return bert, gpt, Bert(), Gpt()


@torch.no_grad()
def test_the_papers_models_give_what_pytorch_gives(small):
    bert, gpt, our_bert, our_gpt = small
    rng = random.Random(0)
    rows = [[0, *rng.choices(range(len(WORDS)), k=rng.randint(1, 8))] for _ in range(80)]
    texts = [" ".join(WORDS[index] for index in row) for row in rows]
    ids = [torch.tensor([row]) for row in rows]
    means = torch.cat([bert(row).last_hidden_state.mean(1) for row in ids]).numpy()
    assert np.abs(our_bert.embeddings(texts) - means).max() < 0.1
    losses = [gpt(row, labels=row).loss.item() for row in ids]
    assert our_gpt.losses(texts) == pytest.approx(losses, abs=0.05)


def test_the_experiments_run_and_resume(tmp_path, small):
    tweets = (f"{n}:\t{text}\t:: {label}\n" for n, (text, label) in enumerate(EXAMPLES))
    (tmp_path / "tec.txt").write_text("".join(tweets))
    (tmp_path / "nrc.txt").write_text("".join(f"{w}\t{e}\t1\n" for e, w in FEELINGS.items()))
    inputs = tmp_path / "tec.txt", tmp_path / "nrc.txt"
    with pytest.raises(InputError, match="holds something else"):
        Lab(*inputs, tmp_path)
    lab = Lab(*inputs, tmp_path / "out")
    lab.models.bert, lab.models.gpt = small[2:]
    report = transfer(lab, 2, 1)
    cells = {
        row[1].strip(): row[3]
        for line in report.split("\n\n")[1].splitlines()
        for row in [line.split("|")]
    }
    assert cells["unchanged"].split()[0] == "0.167"  # six chances that sum to 1
    assert float(cells["at-un"].split()[0]) > 0.5
    recorded = (tmp_path / "out/transfer.jsonl").read_bytes()
    assert transfer(lab, 2, 1) == report
    assert (tmp_path / "out/transfer.jsonl").read_bytes() == recorded
    tradeoff(lab, 1), study(lab, 2)
    rows = read_rows(tmp_path / "out/tradeoff.jsonl")[0]["rows"]
    assert (
        rows[0]["emotion"] > rows[-1]["emotion"] and rows[0]["similarity"] < rows[-1]["similarity"]
    )
    assert len(read_rows(tmp_path / "out/at-in.jsonl")) == 2
    for picture in ("radar", "tradeoff"):
        assert (tmp_path / f"out/{picture}.png").read_bytes().startswith(b"\x89PNG")


def test_best_worst_scaling_is_blind_and_scores_the_systems(retone, tmp_path):
    kinds = {"first": "great", "second": "fair", "third": "bad"}
    runs = {
        name: [{"source": f"text {n}", "to": "joy", "rewrite": f"{word} {n}"} for n in range(12)]
        for name, word in kinds.items()
    }
    items = bws.tuples(runs, "emotion")
    sheet = bws.sheet(items, "emotion")
    assert "first" not in sheet and "text 1" not in sheet
    assert all(f"{letter} | great" in sheet for letter in "ABC")

    def answers(name, best, worst):
        letters = [{text.split()[0]: k for k, text in item.letters.items()} for item in items]
        lines = (f"{i.key} {of[best]} {of[worst]}\n" for i, of in zip(items, letters, strict=True))
        (tmp_path / name).write_text("".join(lines))
        return "--answers", tmp_path / name

    for name, rows in runs.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    readers = *answers("a", "great", "bad"), *answers("b", "great", "fair")
    files = (tmp_path / f"{name}.jsonl" for name in runs)
    report = retone("eval", "bws", *files, "--question", "emotion", *readers).stdout.decode()
    assert "first | 1.00" in report and "third | -0.50" in report and "b: 0.50" in report
    for content, cause in (("", "lacks 12"), (f"{items[0].key} A A", "line 1")):
        (tmp_path / "a").write_text(content)
        with pytest.raises(InputError, match=cause):
            bws.report(items, [tmp_path / "a"])


def test_a_quote_in_a_labelled_tsv_swallows_no_rows(tmp_path):
    (tmp_path / "texts.tsv").write_text('text\tlabel\n"Oh\tjoy\nGo\tanger\n\tjoy\nno"\tfear\n')
    assert [label for _, label in read_labelled(tmp_path / "texts.tsv")] == ["joy", "anger", "fear"]
