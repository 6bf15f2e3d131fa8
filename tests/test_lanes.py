"""The server's queues, with work that the test holds back and lets go."""

from concurrent.futures import CancelledError
from threading import Barrier, Event

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retone.server.errors import as_http
from retone.server.lanes import Job, Lane, OverloadedError


class Held:
    """A lane whose worker is busy until `release`."""

    def __init__(self, room=50):
        self.lane, self.calls, self._go, started = Lane(room, workers=1), [], Event(), Event()

        def block(texts):
            started.set()
            self._go.wait(30)
            return iter(texts)

        self.lane.submit(Job(block, [""], {}))
        started.wait(30)

    def repeat(self, texts, times):
        self.calls.append(list(texts))
        if "poison" in texts:
            raise KeyError("poison".upper())
        return (text * times for text in texts)

    def submit(self, texts, times=1):
        self.lane.submit(job := Job(self.repeat, texts, {"times": times}))
        return job.results

    def release(self):
        self._go.set()


@given(st.lists(st.tuples(st.lists(st.text("ab"), max_size=3), st.integers(1, 3)), max_size=20))
def test_each_request_gets_its_own_results(requests):
    held = Held()
    futures = [held.submit(*request) for request in requests]
    held.release()
    expected = [[text * times for text in texts] for texts, times in requests]
    assert [future.result(30) for future in futures] == expected


def test_requests_run_side_by_side_whatever_their_options():
    lane, all_started = Lane(room=3, workers=3), Barrier(3)

    def meet(texts, times):
        all_started.wait(30)
        return texts * times

    jobs = [Job(meet, ["a"], {"times": times}) for times in (1, 2, 3)]
    for job in jobs:
        lane.submit(job)
    assert [len(job.results.result(30)) for job in jobs] == [1, 2, 3]


def test_an_abandoned_request_frees_its_place_and_is_not_run():
    held = Held(room=1)
    held.lane.submit(abandoned := Job(held.repeat, ["a"], {"times": 1}))
    with pytest.raises(OverloadedError):
        held.submit(["b"])
    abandoned.abandon()
    kept = held.submit(["c"])
    held.release()
    assert kept.result(30) == ["c"]
    assert held.calls == [["c"]]


def test_a_request_abandoned_midway_ends_at_its_next_model_call(tone):
    seen = []

    def abandon_at_once(texts):
        for text in texts:
            seen.append(tone.detect(text).source)
            job.abandon()
            yield text

    job = Job(abandon_at_once, ["a", "b", "c"], {})
    Lane(room=1, workers=1).submit(job)
    assert isinstance(job.results.exception(30), CancelledError)
    assert seen == ["a"]


def test_a_fault_fails_one_request_and_its_words_are_not_logged(caplog):
    held = Held()
    before, bad, after = held.submit(["a"]), held.submit(["poison"]), held.submit(["b"])
    held.release()
    assert (before.result(30), after.result(30)) == (["a"], ["b"])
    assert as_http(bad.exception(30)).status_code == 500
    assert "KeyError" in caplog.text and "POISON" not in caplog.text


@pytest.mark.parametrize(
    ("texts", "long"),
    [(["Hi. Bye!"], False), (["a" * 1001], True), (["no\n" * 20], True), (["no"] * 20, True)],
)
def test_length_counts_characters_sentences_and_texts(texts, long):
    assert Job(iter, texts, {}).is_long == long
