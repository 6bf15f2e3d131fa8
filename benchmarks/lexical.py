"""Sets at-in's pruned search against scoring every candidate in plain PyTorch.

python benchmarks/lexical.py DATA [SENTENCES] [TIMED]

Both use the paper's full objective. The plain search takes over a minute a sentence, so it runs
on the first TIMED only. The others get their top five from the same fp32 models by two exact
shortcuts, and on the timed sentences the two ways must agree. Times are CPU times.
"""

import random
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

from retone import EKMAN
from retone.engines.base import Goal
from retone.evaluation.tables import share
from retone.lexical.options import Options
from retone.lexical.presets import Models, recipe
from retone.lexical.sentence import is_word, words_of
from retone.models.folder import Manifest, read_weights
from retone.models.language import Gpt
from retone.models.pretrained import BERT, GPT
from retone.pipeline.api import SHIPPED
from retone.text.passage import Passage
from retone.training.bilstm import Network
from retone.training.labelled import read_tec

BATCH = 64
MEMORY = """
from retone import Retone
seen = []
tone = Retone("lexical", preset="at-un", settings={"models": "paper"}, explain=seen.append)
tone.rewrite("I am so happy that my daughter and her friends are coming home for the whole "
             "of the winter holidays, and we will all cook a wonderful dinner together.", "fear")
print(*map(len, seen[0].problem.changes.values()), open("/proc/self/status").read())
"""


class Plain:
    """Batches of one length, so that it wastes nothing on padding."""

    def __init__(self, classifier):
        folder = SHIPPED / "classifier"
        weights = read_weights(folder, Manifest.read(folder, "classifier"))
        self.classifier, self.lstm = classifier, Network(300, len(classifier.labels)).eval()
        self.lstm.load_state_dict({n: torch.tensor(weights[n]) for n in self.lstm.state_dict()})
        self.bert = AutoModel.from_pretrained(BERT.base, revision=BERT.revision)
        self.gpt = AutoModelForCausalLM.from_pretrained(GPT.base, revision=GPT.revision)
        self.bert_tokens, self.gpt_tokens = (
            AutoTokenizer.from_pretrained(m.base, revision=m.revision) for m in (BERT, GPT)
        )

    def batched(self, rows, run):
        by_length, results = defaultdict(list), {}
        for index, row in enumerate(rows):
            by_length[len(row)].append(index)
        for group in by_length.values():
            for start in range(0, len(group), BATCH):
                some = group[start : start + BATCH]
                batch = torch.tensor(np.array([rows[index] for index in some]))
                results.update(zip(some, run(batch), strict=True))
        return torch.stack([results[index] for index in range(len(rows))]).numpy()

    def emotion(self, texts, target):
        words = sorted({word for text in texts for word in words_of(text)})
        table = dict(zip(words, self.classifier.vectors.of(words), strict=True))
        rows = [[table[word] for word in words_of(text)] for text in texts]
        chances = self.batched(rows, lambda vectors: self.lstm(vectors).softmax(-1))
        return chances[:, self.classifier.column(target)]

    def similarity(self, source, texts):
        rows = self.bert_tokens([source, *texts])["input_ids"]
        means = self.batched(rows, lambda ids: self.bert(ids).last_hidden_state.mean(1))
        means /= np.linalg.norm(means, axis=1, keepdims=True)
        return means[1:] @ means[0]

    def losses(self, texts):
        def run(ids):
            log_probs = self.gpt(ids).logits[:, :-1].log_softmax(-1)
            return -log_probs.gather(2, ids[:, 1:, None]).mean((1, 2))

        return self.batched(self.gpt_tokens(texts)["input_ids"], run)

    def top_five(self, source, texts, target):
        values = self.emotion(texts, target) + self.similarity(source, texts)
        return [texts[i] for i in np.argsort(-values - fluency(self.losses(texts)))[:5]]


class SharedPrefixes(Gpt):
    """The fp32 model on retone's trees of tokens."""

    def __init__(self, gpt):
        super().__init__()
        self.gpt = gpt

    def read(self, tree):
        inputs = {name: torch.tensor(array) for name, array in tree.inputs().items()}
        body = self.gpt.transformer
        states = body.tokens_embed(inputs["ids"]) + body.positions_embed(inputs["positions"])
        for block in body.h:
            states = block(states, inputs["mask"])[0]
        return self.gpt.lm_head(states)[0].log_softmax(-1).numpy()


def fluency(losses):
    return (losses.max() - losses) / (losses.max() - losses.min())


def top_five_by_bounds(plain, gpt, source, texts, target):
    """Similarity is at most 1, so BERT need not read what could not place even then."""
    known = plain.emotion(texts, target) + fluency(gpt.losses(texts))
    order, values = np.argsort(-known), np.full(len(texts), -np.inf)
    for start in range(0, len(texts), 32):
        some = order[start : start + 32]
        if known[some[0]] + 1 < np.sort(values)[-5]:
            break
        values[some] = known[some] + plain.similarity(source, [texts[index] for index in some])
    return [texts[index] for index in np.argsort(-values)[:5]]


def short_tweets(data):
    texts = sorted({Passage.whole(text).text for text, _ in read_tec(data / "tec/tweets.txt")})
    short = [t for t in texts if 5 <= len(w := words_of(t)) <= 7 and all(map(is_word, w[:-1]))]
    return random.Random(0).sample(short, len(short))


def timed(run, *arguments):
    start = time.process_time()
    return run(*arguments), time.process_time() - start


def main(data, count="20", timed_count="2"):
    torch.set_grad_enabled(False)
    models = Models()
    pruned = recipe(Options("at-in", {"models": "paper"}), models)
    plain = Plain(models.classifier())
    gpt, hits, times = SharedPrefixes(plain.gpt), [], []
    pruned.best("Warm up", Goal("", "joy"))
    for index, source in enumerate(short_tweets(Path(data))[: int(count)]):
        goal = Goal("", list(EKMAN)[index % len(EKMAN)])
        best, fast = timed(pruned.best, source, goal)
        problem = pruned.problem(source, goal)
        texts = problem.batch(pruned.search.variations(problem)).texts
        five = top_five_by_bounds(plain, gpt, source, texts, goal.target)
        if index < int(timed_count):
            everything, slow = timed(plain.top_five, source, texts, goal.target)
            assert everything == five
            times.append((slow, fast))
            print(f"plain {slow:.1f} s, pruned {fast:.2f} s")
        print(f"{goal.target}, {source}: {five}", file=sys.stderr)
        hits.append(best.text in five)
        place = five.index(best.text) + 1 if hits[-1] else "over 5"
        print(f"{len(texts)} candidates, {fast:.2f} s, place {place}: {best.text}", flush=True)
    slow, fast = np.sum(times, axis=0)
    print(f"{slow / fast:.1f} times as fast; in the top five: {share(hits)} of {len(hits)}")
    first, second, *status = subprocess.check_output([sys.executable, "-c", MEMORY]).split()
    candidates = (int(first) + 1) * (int(second) + 1) - 1
    peak = int(status[status.index(b"VmHWM:") + 1]) / 1e6
    print(f"at-un with {candidates:,} candidates and all checks: {peak:.2f} GB at most")


if __name__ == "__main__":
    main(*sys.argv[1:])
