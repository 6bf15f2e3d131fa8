"""Hub models that the lexical engine runs as they are, with no training of ours."""

from pathlib import Path

from retone.models.folder import Manifest
from retone.models.store import cache_root, converted

ROBERTA = "FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
EMBEDDINGS = Manifest("embeddings", *ROBERTA)
MASKED_LM = Manifest("masked-lm", *ROBERTA)
BERT = Manifest("bert", "google-bert/bert-base-uncased", "86b5e0934494bd15c9632b12f734a8a67f723594")
GPT = Manifest("gpt", "openai-community/openai-gpt", "1e0d4f3028acbffb47fe933cea64619c5ec1a002")


def wanted(*, lexical: bool) -> list[Manifest]:
    """Those that are in the cache, and those that the lexical engine needs by default."""
    return [
        model
        for model in (EMBEDDINGS, MASKED_LM, BERT, GPT)
        if (lexical and model.base == ROBERTA[0]) or any(cache_root().glob(f"{model.kind}-*"))
    ]


def folder_of(model: Manifest, *, repair: bool = False) -> Path:
    def recipe(base: Path, output: Path) -> None:
        from retone.models.convert_pretrained import convert_pretrained

        convert_pretrained(model.kind, base, output)

    return converted(Path(), model, repair=repair, recipe=recipe)
