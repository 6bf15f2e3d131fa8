"""Reads a base model's weights, whichever class of model saved them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from safetensors import safe_open

from retone.models.folder import Floats


@contextmanager
def open_checkpoint(base: Path) -> Iterator[Callable[[str], Floats]]:
    """Gives a function from a weight's plain name to its values."""
    with safe_open(base / "model.safetensors", "numpy") as checkpoint:
        names = {_plain_name(name): name for name in checkpoint.keys()}  # noqa: SIM118
        # Checkpoints store the tied embedding under any one of its names.
        for tied in ("encoder.embed_tokens.weight", "decoder.embed_tokens.weight"):
            if tied in names:
                names["shared.weight"] = names[tied]
        yield lambda name: np.asarray(checkpoint.get_tensor(names[name]), dtype=np.float32)


def _plain_name(name: str) -> str:
    name = name.removeprefix("model.").removeprefix("roberta.").removeprefix("bert.")
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
