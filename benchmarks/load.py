"""Loads a running `retone serve` with one client, then many, then one again.

    python benchmarks/load.py http://127.0.0.1:8000 messages.tsv

The messages are the file's first column. The one client and the many go through the same ones in
the same order, as some cost fifty times what others do. The server remembers no answers.
"""

import argparse
import random
import re
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path

import httpx


def client(url, messages, deadline):
    outcomes = []
    with httpx.Client(timeout=120, trust_env=False) as http:
        while (sent := time.perf_counter()) < deadline:
            try:
                response = http.post(url, json={"text": messages.pop()})
            except httpx.HTTPError as error:
                outcomes.append((type(error).__name__, 0))
                continue
            outcomes.append((response.status_code, time.perf_counter() - sent))
            time.sleep(int(response.headers.get("Retry-After", 0)))
    return outcomes


def gauge(server, name):
    metrics = httpx.get(f"{server}/metrics", trust_env=False, timeout=30).text
    return float(re.search(rf"^{name} (\S+)", metrics, re.MULTILINE)[1])


def phase(server, route, messages, clients, seconds):
    """Prints the phase's figures, and gives its answers a second."""
    started, cpu, memory = time.perf_counter(), gauge(server, "process_cpu_seconds_total"), []
    with ThreadPoolExecutor(clients) as pool:
        url, deadline = f"{server}/v1/{route}", started + seconds
        running = [pool.submit(client, url, messages, deadline) for _ in range(clients)]
        while wait(running, timeout=seconds / 8).not_done:
            memory.append(round(gauge(server, "process_resident_memory_bytes") / 1e6))
    elapsed = time.perf_counter() - started
    cores = (gauge(server, "process_cpu_seconds_total") - cpu) / elapsed
    outcomes = [outcome for each in running for outcome in each.result()]
    waits = [took for status, took in outcomes if status == 200]
    cuts = statistics.quantiles(waits, n=20)
    print(
        f"{clients} clients, {elapsed:.0f} s: {len(waits) / elapsed:.2f} answers/s,",
        f"median {cuts[9]:.2f} s, p95 {cuts[18]:.2f} s, {cores:.2f} cores busy,",
        f"statuses {dict(Counter(status for status, _ in outcomes))}, MB {memory}",
        flush=True,
    )
    return len(waits) / elapsed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server")
    parser.add_argument("messages", type=Path)
    parser.add_argument("--route", choices=["soften", "detect", "ladder"], default="soften")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=120)
    options = parser.parse_args()

    lines = options.messages.read_text(encoding="utf-8").splitlines()
    messages = sorted({line.split("\t")[0] for line in lines})
    random.Random(0).shuffle(messages)
    run, for_one = partial(phase, options.server, options.route), messages.copy()
    before = run(for_one, 1, options.seconds / 2)
    together = run(messages, options.clients, options.seconds)
    after = run(for_one, 1, options.seconds / 2)
    print(f"throughput: {together / statistics.mean((before, after)):.2f} times one client's")


if __name__ == "__main__":
    main()
