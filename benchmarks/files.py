"""How a file's time and peak memory grow with its rows.

Usage: python benchmarks/files.py GOEMOTIONS/train.tsv [ROWS ...]
"""

import csv
import os
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

LONGEST = 10
SHARES = {"detect": 1, "soften": 0.01}


def measure(command: str, texts: list[str], rows: int) -> tuple[float, float]:
    """Seconds and megabytes, of the whole command."""
    with TemporaryDirectory() as folder:
        source, output = Path(folder, "in.csv"), Path(folder, "out.csv")
        with source.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "text"])
            writer.writerows(enumerate(islice(cycle(texts), rows)))
        start = time.perf_counter()
        arguments = [sys.executable, "-m", "retone", command, "--input", source, "--output", output]
        _, status, usage = os.wait4(subprocess.Popen(arguments).pid, 0)
        if status:
            sys.exit(f"{command} failed")
        return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    with Path(sys.argv[1]).open(encoding="utf-8", newline="") as file:
        texts = [row[0] for row in csv.reader(file, delimiter="\t") if len(row[0]) <= LONGEST]
    sizes = [int(size) for size in sys.argv[2:]] or [10_000, 100_000]
    print(f"{len(texts):,} messages of at most {LONGEST} characters, repeated as needed")
    for command, share in SHARES.items():
        first = None
        for size in sizes:
            rows = round(size * share)
            seconds, memory = measure(command, texts, rows)
            first = first or (seconds, memory)
            print(
                f"{command} {rows:,} rows: {seconds:.1f} s ({seconds / first[0]:.2f}x), "
                f"{rows / seconds:.0f} rows/s, {memory:.0f} MB ({memory / first[1]:.2f}x)",
                flush=True,
            )


if __name__ == "__main__":
    main()
