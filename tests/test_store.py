"""First runs, and what can go wrong with them."""

import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from retone import ModelError
from retone.models.folder import Manifest, read_weights
from retone.models.store import converted
from retone.pipeline.api import SHIPPED

DETECTOR = Manifest.read(SHIPPED / "detector", "detector")


def last_line(done):
    assert done.returncode == 2 and b"Traceback" not in done.stderr
    return done.stderr.decode().splitlines()[-1]


def test_two_first_runs_share_one_conversion(retone, tmp_path):
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: retone("detect", "Thanks!", RETONE_CACHE=tmp_path), "ab"))
    assert [run.stdout for run in runs] == [b"gratitude\n"] * 2
    assert sum(run.stderr.count(b"Converting") for run in runs) == 1
    offline = retone("detect", "Thanks!", RETONE_CACHE=tmp_path, HF_HOME=tmp_path, HF_HUB_OFFLINE=1)
    assert offline.stdout == b"gratitude\n"


def test_conversion_gives_the_same_bytes_on_any_number_of_threads(retone, tmp_path):
    for threads in "12":
        retone("detect", "Hi", RETONE_CACHE=tmp_path / threads, OMP_NUM_THREADS=threads)
    one, two = (index.read_text() for index in tmp_path.glob("*/*/files.json"))
    assert one == two


@pytest.mark.parametrize("no_hub", [{"HF_HUB_OFFLINE": 1}, {"HF_ENDPOINT": "http://127.0.0.1:9"}])
def test_a_first_run_without_network_says_so(retone, tmp_path, no_hub):
    done = retone("detect", "Hi", RETONE_CACHE=tmp_path, HF_HOME=tmp_path, **no_hub)
    assert "cannot download FacebookAI/roberta-base" in last_line(done)


def test_a_damaged_cache_is_reported_and_can_be_repaired(tmp_path, monkeypatch):
    whole = converted(SHIPPED / "detector", DETECTOR)
    weights = shutil.copytree(whole, tmp_path / whole.name) / "encoder.data"
    monkeypatch.setenv("RETONE_CACHE", str(tmp_path))
    weights.write_bytes(weights.read_bytes()[:1000])
    with pytest.raises(ModelError, match="damaged: run `retone download`"):
        converted(SHIPPED / "detector", DETECTOR)
    converted(SHIPPED / "detector", DETECTOR, repair=True)
    assert weights.stat().st_size == (whole / "encoder.data").stat().st_size


def test_a_half_downloaded_base_is_reported_and_leaves_nothing(retone, tmp_path):
    (base := tmp_path / "roberta-base").mkdir()
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        with Path(hf_hub_download(DETECTOR.base, name, revision=DETECTOR.revision)).open("rb") as f:
            (base / name).write_bytes(f.read(5_000_000))
    done = retone("detect", "Hi", RETONE_CACHE=tmp_path / "cache", RETONE_BASES=tmp_path)
    assert f"{base} is damaged" in last_line(done)
    assert not any(path.is_dir() for path in (tmp_path / "cache").iterdir())


def test_a_full_disk_is_reported_and_leaves_nothing(tmp_path, monkeypatch):
    converted(SHIPPED / "detector", DETECTOR)  # so that the base is downloaded
    monkeypatch.setenv("RETONE_CACHE", str(tmp_path))
    done = subprocess.run(
        [sys.executable, "-m", "retone", "detect", "Hi"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000_000, 10_000_000)),
    )
    assert "cannot store the detector" in last_line(done)
    assert not any(path.is_dir() for path in tmp_path.iterdir())


def test_damaged_trained_weights_are_noticed(tmp_path):
    weights = shutil.copytree(SHIPPED / "detector", tmp_path / "model") / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"oops")
    with pytest.raises(ModelError, match="damaged"):
        read_weights(weights.parent, DETECTOR)


def test_a_model_of_a_later_format_is_refused(tmp_path):
    (tmp_path / "retone.json").write_text('{"format": 2}')
    with pytest.raises(ModelError, match="format 2"):
        Manifest.read(tmp_path, "rewriter")


def test_the_trained_files_fit_in_40_mb():
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*")) < 40e6
