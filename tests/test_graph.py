import json
from pathlib import Path
from statistics import mean

import pytest

from retone import EKMAN, EMOTIONS, Graph, InputError
from retone.emotions import parse_emotion
from retone.training.corpus import read_records


def test_there_are_28_labels_in_six_families():
    assert (len(set(EMOTIONS)), len(EKMAN)) == (28, 6)


def test_a_label_may_have_any_case_and_a_wrong_one_gets_the_nearest():
    assert parse_emotion(" ANGER ") == "anger"
    with pytest.raises(InputError, match="did you mean nervousness"):
        parse_emotion("nervous")


def test_anger_steps_down_through_annoyance_and_disapproval():
    assert Graph.load().path("anger") == ["annoyance", "disapproval", "neutral"]


def test_xie_has_22_edges_besides_those_to_neutral():
    graph = Graph.load("xie")
    assert sum(map(len, graph.edges.values())) == 22
    assert all(graph.leads_down(name, "neutral") for name in EMOTIONS if name != "neutral")


def test_every_default_edge_is_calmer_in_the_corpus():
    levels = [
        {version["emotion"]: version["level"] for version in (record, *record["rewrites"])}
        for record in read_records(Path(__file__).parent.parent / "corpus/sets")
        if "level" in record
    ]
    for high, lows in Graph.load().edges.items():
        for low in lows:
            assert mean(s[high] - s[low] for s in levels if high in s and low in s) > 0


def test_a_format_1_file_opens_even_as_notepad_saves_it(tmp_path):
    path = tmp_path / "graph.json"
    path.write_text('{"format": 1,\r\n"edges": {"Anger": ["sadness"]}}', encoding="utf-8-sig")
    assert Graph.load(path).path("anger") == ["sadness", "neutral"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"edges": {"anger": ["joy"], "joy": ["anger"]}}, "circle"),
        ({"edges": {"anger": ["mad"]}}, "unknown emotion"),
        ({"edges": {"anger": "joy"}}, "expected a list"),
        ({"edges": {"neutral": ["joy"]}}, "nothing is calmer"),
        ({"format": 2, "edges": {}}, "format 2"),
        ([], "expected"),
    ],
)
def test_a_bad_graph_names_its_fault(tmp_path, content, cause):
    path = tmp_path / "graph.json"
    path.write_text(json.dumps(content))
    with pytest.raises(InputError, match=cause):
        Graph.load(path)
