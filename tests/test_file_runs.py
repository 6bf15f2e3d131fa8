import csv
import json
import re
import resource
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from ipaddress import ip_address
from pathlib import Path

import psutil
import pytest

from retone import EMOTIONS, InputError
from retone.cli.files import with_ray_address
from retone.files.job import Job
from retone.files.process import process_file

ANGRY = "Why the hell is this still broken?"
ROWS = 600


def write_messages(path, count=ROWS):
    """Few wordings, since a batch reads each only once."""
    texts = ["Thanks!", "See you at 5.", "I love it", "", "Oh no"]
    rows = (f"{n:04},{ANGRY if n % 65 == 0 else texts[n % 5]}\n" for n in range(count))
    path.write_text("id,text\n" + "".join(rows), encoding="utf-8")
    return path


def start(*arguments, **options):
    command = [sys.executable, "-m", "retone", *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


def finished_batches(output):
    """Read past the run's lock, so it may catch the file half written."""
    try:
        uri = f"{output.as_uri()}.retone-resume?immutable=1"
        with closing(sqlite3.connect(f"{uri}&mode=ro", uri=True)) as database:
            return database.execute("SELECT count(*) FROM batches").fetchone()[0]
    except sqlite3.Error:
        return 0


def wait_for_a_batch(process, output):
    before = finished_batches(output)
    while finished_batches(output) <= before:
        assert process.poll() is None, f"the run ended too soon: {process.stderr.read()}"
        time.sleep(0.01)


@pytest.fixture(scope="module")
def unbroken(tone, tmp_path_factory):
    """An input, and the bytes that softening it gives."""
    folder = tmp_path_factory.mktemp("unbroken")
    job = Job(write_messages(folder / "in.csv"), folder / "out.csv")
    process_file(job, lambda texts, _: tone.soften_many(texts))
    return job.input, job.output.read_bytes()


def test_rows_keep_their_order_and_get_the_result_they_would_alone(unbroken, tone):
    rows = list(csv.DictReader(unbroken[1].decode().splitlines()))
    assert [row["id"] for row in rows] == [f"{n:04}" for n in range(ROWS)]
    alone = {text: tone.soften(text) for text in {row["text"] for row in rows}}
    for row in rows:
        result = alone[row["text"]]
        assert (row["retone_status"], row["retone_text"]) == (result.status, result.text or "")


def test_a_full_disk_then_ctrl_c_then_a_kill_end_with_the_same_bytes(unbroken, tmp_path):
    source, expected = unbroken
    output = tmp_path / "out.csv"
    command = ("soften", "--input", source, "--output", output)

    def with_room(size):
        limit = resource.RLIMIT_FSIZE, (size, size)
        process = start(*command, preexec_fn=lambda: resource.setrlimit(*limit))
        message = process.communicate()[1]
        assert (process.returncode, output.exists()) == (2, False)
        return message.splitlines()[-1]

    assert "make room" in with_room(4096)
    for stop, status in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
        process = start(*command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        wait_for_a_batch(process, output)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
        assert (process.returncode, output.exists()) == (status, False)
    assert "differs in --keep" in start(*command, "--keep", "broken").communicate()[1]
    assert with_room(len(expected) - 1) == f"retone: {output}: File too large"
    message = start(*command).communicate()[1]
    assert f"Resuming: {ROWS} of {ROWS}" in message
    assert output.read_bytes() == expected
    assert list(tmp_path.iterdir()) == [output]


class Detector:
    """Detects, and is interrupted at the batch numbered `stop`."""

    def __init__(self, tone, stop=None):
        self.tone, self.stop, self.batches = tone, stop, 0

    def __call__(self, texts, _):
        if self.batches == self.stop:
            raise KeyboardInterrupt
        self.batches += 1
        return self.tone.detect_many(texts)


@pytest.fixture
def job(tmp_path):
    return Job(write_messages(tmp_path / "in.csv", 300), tmp_path / "out.csv", detects=True)


@pytest.fixture
def interrupted(job, tone):
    with pytest.raises(KeyboardInterrupt):
        process_file(job, Detector(tone, stop=1))
    return job


@pytest.mark.parametrize("suffix", [".tsv", ".jsonl", ".xlsx", ".parquet"])
def test_every_format_resumes_to_the_same_bytes(job, tone, suffix):
    if suffix == ".parquet":
        import pandas as pd

        pd.read_csv(job.input).to_parquet(source := job.input.with_suffix(suffix))
        job = replace(job, input=source)
    first, second = (replace(job, output=job.input.with_name(name + suffix)) for name in "ab")
    process_file(first, Detector(tone))
    with pytest.raises(KeyboardInterrupt):
        process_file(second, Detector(tone, stop=1))
    process_file(second, resumed := Detector(tone))
    assert resumed.batches == 1
    assert second.output.read_bytes() == first.output.read_bytes()


def test_a_changed_input_is_noticed_and_force_starts_again(interrupted, tone):
    interrupted.input.write_text(interrupted.input.read_text().replace("Oh no", "Oh my"))
    with pytest.raises(InputError, match="differs in input"):
        process_file(interrupted, Detector(tone))
    process_file(replace(interrupted, force=True), again := Detector(tone))
    assert again.batches == 2


def test_progress_of_another_format_is_refused(interrupted, tone):
    database = sqlite3.connect(f"{interrupted.output}.retone-resume")
    database.execute("PRAGMA user_version = 2")
    database.close()
    with pytest.raises(InputError, match="has format 2"):
        process_file(interrupted, Detector(tone))


def test_a_second_run_on_the_same_output_is_refused(job, tone):
    def run(texts, _):
        with pytest.raises(InputError, match="another retone"):
            process_file(job, Detector(tone))
        return tone.detect_many(texts)

    assert process_file(job, run).statuses == {"detected": 240, "failed": 60}


@pytest.mark.parametrize(("name", "cause"), [("input", "changed during"), ("output", "exists")])
def test_a_file_written_during_the_run_is_left_alone(job, tone, name, cause):
    def run(texts, _):
        with getattr(job, name).open("a") as file:
            file.write("\n")
        return tone.detect_many(texts)

    with pytest.raises(InputError, match=cause):
        process_file(job, run)
    assert not job.output.exists() or job.output.read_text().isspace()


@pytest.mark.parametrize("name", ["output", "report"])
def test_nothing_is_replaced_without_force_and_the_input_never(job, tone, tmp_path, name):
    (precious := tmp_path / "precious.csv").write_text("mine")
    precious.chmod(0o600)
    (link := tmp_path / "link.csv").symlink_to(job.input)
    with pytest.raises(InputError, match="--force"):
        process_file(replace(job, **{name: precious}), Detector(tone))
    with pytest.raises(InputError, match="is the input"):
        process_file(replace(job, force=True, **{name: link}), Detector(tone))
    assert precious.read_text() == "mine"
    process_file(replace(job, force=True, **{name: precious}), Detector(tone))
    assert "retone" in precious.read_text()
    assert precious.stat().st_mode & 0o777 == 0o600


def test_the_report_lists_rewrites_as_text_and_loads_nothing(tone, tmp_path):
    texts = [f"{ANGRY} <script>", "This is a damn mess. <script>", "Thanks!"]
    (source := tmp_path / "<b>.txt").write_text("\n".join(texts))
    job = Job(source, tmp_path / "out.jsonl", lines=True, report=tmp_path / "report.html")
    summary = process_file(job, lambda texts, _: tone.soften_many(texts))
    page, scores = job.report.read_text(), [doubt.score for doubt in summary.lowest]
    assert len(scores) == summary.statuses["rewritten"] == summary.transitions.total() > 0
    assert scores == sorted(scores)
    assert page.count("&lt;script&gt;") == 2 * len(scores)
    assert all(transition in page for transition in summary.transitions)
    assert not re.search("<script|<b>|src=|href=", page)


def test_to_all_gives_a_row_for_each_emotion(retone, tmp_path):
    (source := tmp_path / "in.csv").write_text("id,text\n007,\n")
    done = retone("rewrite", "--to", "all", "--input", source, "--output", tmp_path / "out.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [row["retone"]["target_emotion"] for row in rows] == list(EMOTIONS)
    assert (done.returncode, done.stderr) == (0, b"statuses: 28 unchanged\n")


def test_each_row_may_name_its_emotions(tone, tmp_path):
    (source := tmp_path / "in.csv").write_text("text,to,from\nThanks!,Joy,\nThanks!,glee,joy\n")
    job = Job(source, tmp_path / "out.csv", to_column="to", from_column="from")
    process_file(job, lambda texts, ask: tone.rewrite_many(texts, ask.to, from_=ask.from_))
    first, second = csv.DictReader(job.output.read_text().splitlines())
    assert first["retone_target_emotion"] == "joy"
    assert second["retone_reason_code"] == "unknown_emotion"


def test_a_bare_ray_option_means_a_local_cluster():
    assert with_ray_address(["--ray", "--force", "--ray"]) == [
        *("--ray=local", "--force", "--ray=local")
    ]
    for kept in (["--ray", "head:6379"], ["--", "--ray"]):
        assert with_ray_address(kept) == kept


def test_an_address_where_no_ray_listens_is_refused(job, tone):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot reach Ray"):
            process_file(replace(job, ray=f"127.0.0.1:{deaf.getsockname()[1]}"), Detector(tone))
    assert list(job.input.parent.iterdir()) == [job.input]


def test_ray_gives_the_same_bytes_though_a_worker_is_killed(unbroken, tmp_path):
    source, expected = unbroken
    output = tmp_path / "out.csv"
    process = start("soften", "--input", source, "--output", output, "--ray")
    try:
        wait_for_a_batch(process, output)
        family = psutil.Process(process.pid).children(recursive=True)
        cluster = [member for member in psutil.process_iter(["cmdline"]) if member in family]
        commands = {member: " ".join(member.info["cmdline"] or ()) for member in cluster}
        workers = [member for member in cluster if commands[member].startswith("ray::MapWorker")]
        for worker in workers:
            worker.kill()
        assert workers and finished_batches(output) < ROWS // 64
        # That process is the one that would ask the clouds' metadata addresses.
        assert not any("dashboard.py" in line.split(" --")[0] for line in commands.values())
        hosts = {
            ip_address(link.laddr.ip.removeprefix("::ffff:"))
            for link in psutil.net_connections("tcp")
            if link.pid in {process.pid, *(member.pid for member in cluster)}
        }
        assert hosts and all(host.is_loopback for host in hosts)
        message = process.communicate(timeout=180)[1]
    finally:
        process.kill()
    assert process.returncode == 0, message
    assert output.read_bytes() == expected


@pytest.mark.parametrize("table", ["frame", "dataset"])
def test_the_documented_recipes(table, tone, monkeypatch):
    monkeypatch.setattr("retone.Retone", lambda: tone)  # the models are loaded already
    page = (Path(__file__).parents[1] / "docs" / "files.md").read_text(encoding="utf-8")
    (recipe,) = [code for code in re.findall(r"```python\n(.*?)```", page, re.S) if table in code]
    exec(recipe, names := {})
    angry = tone.soften(ANGRY)
    assert list(names[table]["status"]) == [angry.status, "unchanged", "unchanged"]
    assert list(names[table]["calm"])[1:] == ["", "Thanks a lot!"]
