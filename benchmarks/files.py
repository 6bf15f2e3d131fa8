"""How a file's time and peak memory grow with its rows."""

import argparse
import csv
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import RETONE, command


def measure(feature: str, texts: list[str], rows: int) -> tuple[float, float]:
    """Seconds and megabytes, of the whole command."""
    with TemporaryDirectory() as folder:
        source, output = Path(folder, "in.csv"), Path(folder, "out.csv")
        with source.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "text"])
            writer.writerows(enumerate(islice(cycle(texts), rows)))
        return command(*RETONE, feature, "--input", source, "--output", output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", type=Path, help="GoEmotions' train.tsv")
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--longest", type=int, default=10, help="in characters")
    parser.add_argument("--soften", type=float, default=0.01, help="as a share of the rows")
    options = parser.parse_args()
    with options.messages.open(encoding="utf-8", newline="") as file:
        texts = [
            row[0] for row in csv.reader(file, delimiter="\t") if len(row[0]) <= options.longest
        ]
    print(f"{len(texts):,} messages of at most {options.longest} characters, repeated as needed")
    for feature, share in (("detect", 1), ("soften", options.soften)):
        first = None
        for size in options.rows:
            rows = round(size * share)
            seconds, memory = measure(feature, texts, rows)
            first = first or (seconds, memory)
            print(
                f"{feature} {rows:,} rows: {seconds:.1f} s ({seconds / first[0]:.2f}x), "
                f"{rows / seconds:.0f} rows/s, {memory:.0f} MB ({memory / first[1]:.2f}x)",
                flush=True,
            )


if __name__ == "__main__":
    main()
