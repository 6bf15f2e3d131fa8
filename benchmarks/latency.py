"""Times retone and a prompted LLM in turns on the same messages.

python benchmarks/latency.py ITEMS DATA LLM_URL [COUNT]
"""

import random
import sys
import time
from pathlib import Path
from statistics import median, quantiles

from retone import Retone
from retone.evaluation.baselines import prompted_llm
from retone.evaluation.runs import product, read_items


def main(items: str, data: str, url: str, count: str = "80") -> None:
    systems = {"retone": product(Retone()), "LLM": prompted_llm(url)}
    chosen = random.Random(0).sample(read_items(Path(items), Path(data)), int(count) + 1)
    times: dict[str, list[float]] = {name: [] for name in systems}
    for item in chosen:
        for name, system in systems.items():
            start = time.perf_counter()
            system(item["source"], item["to"])
            times[name].append((time.perf_counter() - start) * 1000)
    for name, (_, *warm) in times.items():
        print(f"{name}: median {median(warm):.0f} ms, 95th {quantiles(warm, n=20)[-1]:.0f} ms")
    print(f"ratio of medians: {median(times['LLM'][1:]) / median(times['retone'][1:]):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
