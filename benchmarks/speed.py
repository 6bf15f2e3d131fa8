"""Times retone beside a prompted LLM and plain transformers, in one run. See docs/performance.md.

python benchmarks/speed.py DATA LLM_URL
"""

import argparse
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles

from interfaces import on_file, time_interfaces
from timing import RETONE, command, row, seconds

from retone import Retone
from retone.evaluation.baselines import prompted_llm
from retone.evaluation.runs import product, read_items
from retone.training.sources import read_rows, read_source

ITEMS = Path(__file__).parent.parent / "evaluation/test.jsonl"
CLASSIFIER, GENERATOR = "FacebookAI/roberta-base", "google-t5/t5-base"
LLM_SLOTS = 4


def plain_generator():
    """Untuned, so it is made to write as many tokens as it reads."""
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(GENERATOR)
    model = AutoModelForSeq2SeqLM.from_pretrained(GENERATOR)

    def generate(text, _):
        ids = tokenizer(text, return_tensors="pt").input_ids
        model.generate(ids, min_new_tokens=ids.shape[1], max_new_tokens=ids.shape[1])

    return generate


def latency(tone, llm, items):
    systems = {"retone": product(tone), "LLM": llm, "t5-base": plain_generator()}
    for system in systems.values():
        system("This damn thing is broken.", None)
    for feature in ("soften", "rewrite"):
        times = {name: [] for name in systems}
        for item in [item for item in items if bool(item["to"]) == (feature == "rewrite")][:30]:
            for name, system in systems.items():
                times[name].append(1000 * seconds(system, item["source"], item["to"]))
        ours, slowest = median(times["retone"]), quantiles(times["retone"], n=20)[-1]
        for name in ("LLM", "t5-base"):
            compare(f"{feature}, median ms, against {name}", ours, median(times[name]))
        compare(f"{feature}, 95th percentile, against LLM's median", slowest, median(times["LLM"]))


def file_throughput(llm, name, texts):
    with ThreadPoolExecutor(LLM_SLOTS) as pool:
        some = texts[: 5 * LLM_SLOTS]
        theirs = seconds(lambda: list(pool.map(lambda text: llm(text, None), some))) / len(some)
    ours = on_file("soften", texts)[0] / len(texts)
    compare(f"soften a file of {name}, ms a row, against LLM", 1000 * ours, 1000 * theirs)


def detection(tone, texts):
    from transformers import pipeline

    plain = pipeline("text-classification", CLASSIFIER, top_k=None)
    plain(texts[:2])
    start = time.perf_counter()
    plain(texts, batch_size=64)
    theirs = time.perf_counter() - start
    ours = seconds(lambda: list(tone.detect_many(texts)))
    compare("detect, ms a text, against pipeline", *(1000 * t / len(texts) for t in (ours, theirs)))

    calm = [
        result.source for result in tone.soften_many(texts[:96]) if result.text == result.source
    ]
    costs = (seconds(list, many(calm)) / len(calm) for many in (tone.soften_many, tone.detect_many))
    compare("soften calm text, ms, against detect", *(1000 * cost for cost in costs))


def start(text):
    load = f"import transformers; transformers.pipeline('text-classification', '{CLASSIFIER}')"
    theirs = min(command(sys.executable, "-c", load)[0] for _ in range(3))
    for feature in ("detect", "soften"):
        ours = min(command(*RETONE, feature, text)[0] for _ in range(3))
        compare(f"{feature} from start, ms, against loading pipeline", 1000 * ours, 1000 * theirs)


def document(data, hostile, size):
    """Encyclopedia sentences, one a line, with a hostile message in each 10,000 characters."""
    plain = iter(dict.fromkeys(line[1] for line in read_rows(data / "paws/test.tsv", quoted=False)))
    text = ""
    for block, message in enumerate(hostile[: size // 10_000], 1):
        text += f"{message}\n"
        while len(text) + len(line := next(plain)) < block * 10_000:
            text += f"{line}\n"
    return text


def compare(measure, ours, theirs):
    row(measure, f"{ours:,.1f}", f"{theirs:,.1f}", f"{theirs / ours:.1f}×")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("llm_url")
    options = parser.parse_args()
    tone, llm, rng = Retone(), prompted_llm(options.llm_url), random.Random(0)
    items = read_items(ITEMS, options.data)
    comments = [
        m.text for m in read_source(options.data, "goemotions").values() if m.split == "test"
    ]
    rng.shuffle(items)
    rng.shuffle(comments)
    hostile = [item["source"] for item in items if not item["to"]]
    # The grid times rewrites: a danger would refuse a whole text at once.
    mendable = [result.source for result in tone.soften_many(hostile[:30]) if result.edits]
    paragraphs = (" ".join(mendable[at : at + 5]) for at in range(len(mendable)))
    texts = {
        "a sentence": next(text for text in mendable if len(tone.detect(text).sentences) == 1),
        "a paragraph": next(text for text in paragraphs if tone.soften(text).edits),
        "10,000 characters": document(options.data, mendable, 10_000),
        "100,000 characters": document(options.data, mendable, 100_000),
    }
    time_interfaces(tone, texts)
    row("Measure", "retone", "The other", "retone is faster by")
    start(texts["a sentence"])
    latency(tone, llm, items)
    file_throughput(llm, "Reddit comments", comments[:300])
    file_throughput(llm, "hostile messages", hostile[:60])
    detection(tone, comments[300:620])


if __name__ == "__main__":
    main()
