import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retone import InputError
from retone.errors import RetoneError
from retone.graph import Graph
from retone.pipeline.api import SHIPPED
from retone.training import prepare
from retone.training.funnel import Funnel
from retone.training.labeller import Labeller
from retone.training.paraphrases import Paraphrase, read_paraphrases
from retone.training.tables import PairRow

A, B = '"Go," he said', "He said go"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("paws.tsv", f"id\tsentence1\tsentence2\tlabel\n1\t{A}\t{B}\t1\n2\tx\ty\t0\n"),
        (
            "mrpc.txt",
            f"\ufeffQuality\t#1 ID\t#2 ID\t#1 String\t#2 String\r\n1\t7\t8\t{A}\t{B}\r\n"
            "0\t7\t9\tx\ty\r\n",
        ),
        ("quora.csv", f'question1,question2,is_duplicate\n"""Go,""\nhe said",{B},1\nx,y,0\n'),
        ("votes.txt", f"{A} \t{B}\t(4,6)\thttps://t.co/a\n \nx\ty\t(3,6)\t\thttps://t.co/a\n"),
        ("pwi.txt", f"0.825\t{A}\t{B}\n0.82\tx\ty\n3.1e-05\tx\tz\n"),
        ("two.tsv", f"{A}\t{B}\n"),
        ("two.csv", f'"""Go,"" he said",{B}\n'),
        ("named.csv", f'id,Target,Source\n1,{B},"""Go,"" he said"\n'),
        ("named.jsonl", json.dumps({"source": A, "target": B})),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_each_format_gives_its_one_paraphrase(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert [pair for pair in read_paraphrases(tmp_path / name) if pair.accepted] == [
        Paraphrase(A, B)
    ]


def test_the_tokenised_tweets_are_three_parallel_files(tmp_path):
    for name, content in {"a.toks": "a\nc\n", "b.toks": "b\nd\n", "sim.txt": "0\n1\n"}.items():
        (tmp_path / name).write_text(content)
    assert read_paraphrases(tmp_path) == [Paraphrase("a", "b", False), Paraphrase("c", "d")]
    (tmp_path / "sim.txt").write_text("0\n")
    with pytest.raises(InputError, match="number of lines"):
        read_paraphrases(tmp_path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no pairs"),
        ("a\tb\nc\n", "row 2: expected two columns"),
        ("a\tb\tc\n", "row 1: expected two columns"),
        ("sentence1\tsentence2\tlabel\na\tb\tyes\n", "row 2: expected a label of 0 or 1"),
        ("source\tother\na\tb\n", "no column is named 'target'"),
    ],
)
def test_a_bad_corpus_is_refused_with_its_row(tmp_path, content, cause):
    (tmp_path / "bad.tsv").write_text(content)
    with pytest.raises(InputError, match=f"bad.tsv: .*{cause}"):
        read_paraphrases(tmp_path / "bad.tsv")


texts = st.builds(str.format, st.sampled_from(["t{}", "T {}!"]), st.integers(0, 60))


@given(st.lists(st.builds(Paraphrase, texts, texts), min_size=1, max_size=40), st.integers(0, 9))
def test_no_text_is_on_both_sides_of_the_split(paraphrases, seed):
    paraphrases = prepare.distinct_paraphrases(paraphrases, Funnel(len(paraphrases)))
    pairs = [PairRow(pair.source, pair.target) for pair in paraphrases]
    test = prepare.held_out(pairs, paraphrases, 0.25, seed)

    def numbers(part):
        return {text.strip("tT !") for pair in part for text in (pair.source, pair.target)}

    assert not numbers(test) & numbers(set(pairs) - test)
    assert len(test) <= round(len(pairs) / 4)


def test_texts_that_only_a_dropped_pair_links_stay_together():
    pairs = [PairRow(f"a{n}", f"b{n}") for n in range(8)]
    links = [Paraphrase(p.source, p.target) for p in pairs]
    links += [Paraphrase(f"a{n}", f"a{n + 4}") for n in range(4)]
    first, second = sorted(int(pair.source[1]) for pair in prepare.held_out(pairs, links, 0.25))
    assert second == first + 4


def test_the_two_readings_of_the_graph():
    graph = Graph.load("xie")
    moves = [("anger", "annoyance"), ("anger", "neutral"), ("annoyance", "anger")]
    pairs = [PairRow("a", "b", *move) for move in moves]
    assert [prepare.is_on_graph(pair, graph) for pair in pairs] == [True, True, False]
    assert [prepare.is_on_graph(p, graph, to_neutral=False) for p in pairs] == [True, False, False]


def test_prepare_keeps_the_pairs_whose_emotion_changes(retone, tmp_path):
    rows = [
        ("Thank you so much for the map!", "The map is on the table.", 1),
        ("thank you so much for the map", "The map is on the table", 1),
        ("The bus stops at the corner.", "Thanks a lot for stopping the bus!", 1),
        ("The shop is on the left.", "The shop is on the left side.", 1),
        ("Thanks a lot!", "Thank you very much!", 1),
        ("I love it!", "It is a chair.", 0),
    ]
    corpus, output = tmp_path / "paws.tsv", tmp_path / "out"
    corpus.write_text("sentence1\tsentence2\tlabel\n" + "".join("%s\t%s\t%d\n" % r for r in rows))  # noqa: UP031
    done = retone("train", "prepare", corpus, "--output", output, "--graph", "xie")
    assert done.returncode == 0, done.stderr
    kept = {"source": rows[0][0], "target": rows[0][1], "from": "gratitude", "to": "neutral"}
    assert json.loads((output / "train.jsonl").read_text()) == kept
    dropped = json.loads((output / "report.json").read_text())["dropped"]
    steps = ("not paraphrases", "repeated", "neutral to neutral", "of one label", "off the graph")
    assert {step: n for step, n in dropped.items() if n} == dict.fromkeys(steps, 1)
    assert (output / "transitions.png").read_bytes().startswith(b"\x89PNG")


def test_an_unclosed_quote_swallows_no_paraphrases(tmp_path):
    (tmp_path / "pairs.csv").write_text('Go away,"Please leave\nShut up,Please be quiet\n')
    with pytest.raises(InputError, match="a quote is not closed"):
        read_paraphrases(tmp_path / "pairs.csv")


def test_a_damaged_label_cache_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("RETONE_CACHE", str(tmp_path))
    (tmp_path / "labels-1.sqlite").write_text("This is not a database.")
    with pytest.raises(RetoneError, match=r"labels-1\.sqlite.*delete it"):
        Labeller(SHIPPED / "detector").label(["Hello"])
