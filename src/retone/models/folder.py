"""A trained model's folder: `retone.json`, and the weights that training added to its base."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from retone.errors import ModelError

FORMAT = 1
Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Manifest:
    kind: str
    base: str
    revision: str | None
    outputs: list[str] = field(default_factory=list)
    word_outputs: list[str] = field(default_factory=list)
    thresholds: dict[str, float] = field(default_factory=dict)
    weights_sha256: str = ""

    @classmethod
    def read(cls, folder: Path, kind: str, *other_kinds: str) -> "Manifest":
        try:
            fields = json.loads((folder / "retone.json").read_bytes())
            if (version := fields.pop("format")) != FORMAT:
                raise ValueError(f"it has format {version}, and this retone reads {FORMAT}")
            manifest = cls(**fields)
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise ModelError(f"{folder} is not a retone model: {error}") from None
        if manifest.kind not in (kind, *other_kinds):
            raise ModelError(f"{folder} holds a {manifest.kind}, not a {kind}")
        return manifest

    def write(self, folder: Path) -> None:
        fields = {"format": FORMAT, **asdict(self)}
        (folder / "retone.json").write_text(json.dumps(fields, indent=2) + "\n", encoding="utf-8")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def quantise(matrix: Floats, at_least: Floats | float = 0) -> tuple[NDArray[np.int8], Floats]:
    """Eight-bit values, and the scale of each row, whose range covers `at_least`."""
    scales = np.maximum(np.abs(matrix).max(axis=1, initial=1e-12), at_least) / np.float32(127)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


def write_weights(folder: Path, weights: dict[str, Floats]) -> str:
    """Store the weights, the adapters in eight bits, and return the file's checksum."""
    stored: dict[str, NDArray[Any]] = {}
    for name, values in weights.items():
        if ".lora_" in name:
            stored[name], stored[f"{name}.scale"] = quantise(np.ascontiguousarray(values))
        else:
            stored[name] = np.ascontiguousarray(values, dtype=np.float16)
    save_file(stored, folder / "weights.safetensors")
    return sha256(folder / "weights.safetensors")


def read_weights(folder: Path, manifest: Manifest) -> dict[str, Floats]:
    path = folder / "weights.safetensors"
    try:
        if sha256(path) != manifest.weights_sha256:
            raise ValueError("its checksum is not the one in retone.json")
        stored = load_file(path)
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelError(f"{path} is damaged: {error}") from None
    return {
        name: values * stored[f"{name}.scale"][:, None]
        if ".lora_" in name
        else values.astype(np.float32)
        for name, values in stored.items()
        if not name.endswith(".scale")
    }
