"""The paper's measures of overlap, each from the library that is standard for it."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from statistics import mean

from nltk.translate.gleu_score import corpus_gleu
from nltk.translate.meteor_score import single_meteor_score
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu import BLEU

from retone.models.wordnet import open_wordnet

NAMES = ("BLEU", "Google BLEU", "ROUGE-1", "ROUGE-2", "ROUGE-L", "METEOR")
_ROUGES = ["rouge1", "rouge2", "rougeL"]


class Overlap:
    def __init__(self) -> None:
        self._bleu = BLEU(force=True)  # the tweets are published tokenised
        self._rouge, self._wordnet = RougeScorer(_ROUGES), open_wordnet()
        # The tables score the same output in several subsets.
        self._of_sentence = cache(self._score_sentence)

    def scores(self, outputs: Sequence[str], references: Sequence[str]) -> dict[str, float]:
        """From 0 to 1. The two BLEUs are of the corpus, and the others are means of sentences."""
        bleu = self._bleu.corpus_score(outputs, [references]).score / 100
        gleu = corpus_gleu([[self._words(r)] for r in references], [*map(self._words, outputs)])
        means = map(mean, zip(*map(self._of_sentence, outputs, references), strict=True))
        return dict(zip(NAMES, (bleu, gleu, *means), strict=True))

    def signatures(self) -> dict[str, str]:
        self._bleu.corpus_score([""], [[""]])  # a signature needs the number of references
        nltk = f"nltk:{version('nltk')}|tok:13a"
        return {
            "BLEU": f"sacrebleu|{self._bleu.get_signature()}",
            "Google BLEU": f"{nltk}|case:mixed|n:1-4",
            "ROUGE": f"rouge-score:{version('rouge-score')}|f1|case:lower|stem:no",
            "METEOR": f"{nltk}|case:lower|stem:porter|wordnet:{self._wordnet.get_version()}",
        }

    def _score_sentence(self, output: str, reference: str) -> tuple[float, ...]:
        rouges = self._rouge.score(reference, output)
        words = self._words(reference), self._words(output)
        meteor = single_meteor_score(*words, wordnet=self._wordnet)
        return *(rouges[name].fmeasure for name in _ROUGES), meteor

    def _words(self, text: str) -> list[str]:
        return str(self._bleu.tokenizer(text)).split()
