"""What released versions stored still opens. `released/` was written by 0.1.0."""

import csv
import shutil
from pathlib import Path

RELEASED = Path(__file__).parent / "released"


def test_a_file_run_goes_on_after_an_upgrade(retone, tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    command = "soften", "--input", tmp_path / "in.csv", "--output", tmp_path / "out.csv"
    assert b"differs in --keep:" in retone(*command, "--keep", "box").stderr
    assert b"Resuming: 64 of 65" in retone(*command).stderr
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        statuses = [row["retone_status"] for row in csv.DictReader(file)]
    assert statuses == ["unchanged"] * 64 + ["rewritten"]
