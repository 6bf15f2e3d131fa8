"""Calls from many threads share the models' runs, and nobody can tell from the results."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count
from shutil import copy
from threading import Barrier, Event, current_thread
from time import sleep

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from serving import until

from retone import Retone
from retone.engines.base import Proposal
from retone.models.memory import Memory
from retone.models.network import Network, Text, packed
from retone.models.runtime import usable_cores
from retone.models.turns import Turns
from retone.threads import as_worker, side_by_side, stop_if_abandoned


class Queued:
    """Calls that wait, in the order given, behind one that holds the cores."""

    def __init__(self):
        self.runs = []

    def upper(self, items, cores):
        self.runs.append("".join(items))
        if "!" in items:
            raise KeyError
        if "^" in items:
            raise KeyboardInterrupt
        return [item.upper() for item in items]

    def twice(self, items, cores):
        self.runs.append("".join(items))
        return [item * 2 for item in items]

    def outcomes(self, *calls):
        turns, go, futures = Turns(2), Event(), []
        with ThreadPoolExecutor(len(calls) + 1) as pool:
            for call in [(lambda *_: [go.wait(30)], "-", 1), *calls]:
                futures.append(pool.submit(turns.take, *call))
                until(lambda: len(turns._calls) == len(futures))
            go.set()
        return [type(f.exception()) if f.exception() else "".join(f.result()) for f in futures[1:]]


def test_waiting_calls_of_one_model_share_a_run_as_far_as_they_fit():
    q = Queued()
    calls = (q.upper, "ab", 9), (q.twice, "c", 9), (q.upper, "d", 999), (q.upper, "e", 9)
    assert q.outcomes(*calls) == ["AB", "cc", "D", "E"]
    assert q.runs == ["abe", "c", "d"]


@pytest.mark.parametrize(
    ("items", "outcomes"),
    [
        ("!ab", [KeyError, "A", "B"]),
        ("a!b", ["A", KeyError, "B"]),
        ("^ab", [KeyboardInterrupt, "A", "B"]),
    ],
)
def test_a_fault_reaches_only_its_own_caller(items, outcomes):
    q = Queued()
    assert q.outcomes(*((q.upper, item, 1) for item in items)) == outcomes


@given(
    st.lists(st.tuples(st.booleans(), st.text("abc", max_size=4), st.integers(1, 250))),
    st.integers(1, 4),
    st.integers(0, 3),
)
def test_each_caller_gets_its_own_results_and_no_core_is_given_twice(calls, cores, patience):
    q, turns, busy, loads = Queued(), Turns(cores, patience), [], [0]

    def watched(work):
        def run(items, share):
            busy.append(share)
            loads.append(sum(busy))
            sleep(0.001)
            busy.remove(share)
            return work(items, share)

        return run

    works = {True: watched(q.upper), False: watched(q.twice)}
    found = list(side_by_side(lambda call: turns.take(works[call[0]], *call[1:]), calls))
    assert found == [[i.upper() if upper else i * 2 for i in items] for upper, items, _ in calls]
    assert max(loads) <= cores


def test_only_a_lasting_backlog_goes_side_by_side_on_one_core_each():
    turns, go, pair = Turns(2, patience=3), Event(), Barrier(2)

    def work(items, cores):
        go.wait(30)
        if items in ([4], [5]):
            pair.wait(30)
        return [cores]

    with ThreadPoolExecutor(9) as pool:
        futures = []
        for item in range(9):
            futures.append(pool.submit(turns.take, work, [item], 999))
            until(lambda: len(turns._calls) == len(futures))
        go.set()
    assert [future.result() for future in futures[:6]] == [[2]] * 4 + [[1]] * 2
    assert turns.take(work, [9], 1) == [2]


@given(st.lists(st.lists(st.integers(4, 50_000), min_size=1, max_size=40), min_size=2, max_size=5))
@settings(max_examples=10)
def test_a_text_gets_the_same_bits_beside_others_and_on_one_core(tone, texts):
    network = tone._detector._classifier._network
    for ids, (beside,) in zip(texts, network.run(list(map(Text, texts))), strict=True):
        ((alone,),) = network.run([Text(ids)])
        (on_one,) = network._one_core_session().run(None, packed([Text(ids)]))
        assert alone.tobytes() == beside.tobytes() == on_one.tobytes()


def test_a_model_goes_on_under_load_when_its_files_are_gone(tone, tmp_path):
    for file in tone._detector._classifier._network._path.parent.glob("encoder.*"):
        copy(file, tmp_path)
    network, texts = Network(tmp_path / "encoder.onnx", "cpu"), [Text([0, 9064, 2])]
    ((before,),) = network.run(texts)
    (tmp_path / "encoder.onnx").unlink()
    ((after,),) = network._run_batch(texts, 1)
    assert before.tobytes() == after.tobytes()


@pytest.mark.parametrize("patience", [0, 1000])
def test_rewrites_share_the_decoder_and_stay_the_same(tone, monkeypatch, patience):
    monkeypatch.setattr("retone.models.network._TURNS", Turns(usable_cores(), patience))
    late = "bus", "monthly report", "train to Leeds again", "rent", "parcel", "last invoice"
    texts = [f"The {what} is late." for what in late]
    alone = [tone.rewrite(text, "nervousness", n=4) for text in texts]
    decoder, sizes = tone._chooser.engine._model.decoder, []
    run = decoder._run_batch
    monkeypatch.setattr(
        decoder, "_run_batch", lambda b, cores: sizes.append(len(b)) or run(b, cores)
    )
    assert list(tone.rewrite_many(texts, "nervousness", n=4)) == alone
    assert max(sizes) > 1


@given(st.lists(st.tuples(st.integers(1, 150), st.booleans()), max_size=12))
def test_the_memory_keeps_what_is_not_released(steps):
    memory, kept, rng = Memory(), [], np.random.default_rng(0)
    for size, releases in steps:
        if releases and kept:
            memory.release(kept.pop(0)[0])
        tokens = rng.random((2, 3, size, 4), np.float32)
        kept.append((memory.store(tokens), tokens))
    for slots, tokens in kept:
        assert (np.concatenate(list(memory.inputs().values()))[:, :, slots] == tokens).all()


def test_a_finished_rewrite_leaves_nothing_in_the_memory(tone):
    assert tone.soften("Why the hell is this still broken?").status == "rewritten"
    memory = tone._chooser.engine._model.memory
    assert sorted(memory._free) == list(range(memory._array.shape[2]))


def test_work_ends_when_the_caller_stops_reading():
    running, ended = Barrier(2), Event()

    def work(endless):
        running.wait(30)
        try:
            for _ in count() if endless else ():
                stop_if_abandoned()
        finally:
            if endless:
                ended.set()

    results = side_by_side(work, [False, True])
    next(results)
    assert not ended.is_set()
    results.close()
    assert ended.wait(30)


def test_a_worker_does_not_multiply():
    def threads(items):
        return set(side_by_side(lambda _: current_thread(), items))

    assert current_thread() not in threads("abc")
    assert as_worker(Event(), threads, "abc") == {current_thread()}


def test_an_engine_of_your_own_is_called_on_your_thread():
    threads = []

    class Engine:
        def propose(self, text, goal):
            threads.append(current_thread())
            yield [Proposal(text.replace(" the hell", ""))]

    list(Retone(Engine()).soften_many(["Why the hell is it late?", "Who the hell did this?"]))
    assert threads == [current_thread()] * 2
