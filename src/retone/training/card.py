"""The model card of a model that a user trained. It holds none of their texts."""

from collections import Counter
from importlib.metadata import version
from pathlib import Path

from retone.models.folder import FORMAT, Manifest
from retone.training.workplace import RECORD, is_first_process


def write_card(folder: Path, manifest: Manifest, examples: Counter[str], method: str) -> None:
    option = {"rewriter": "--model", "detector": "--detector"}[manifest.kind]
    counts = ", ".join(f"{name} ({count:,})" for name, count in examples.most_common())
    card = f"""# A {manifest.kind} for retone

Written by retone {version("retone")}, in folder format {FORMAT}.
Give it to `{option}`. English only.

- **Base:** `{manifest.base}`, whose licence applies.
- **Method:** {method}. `{RECORD}` has the settings, and the training file's checksum.
- **Trained on:** {counts}.
- **Limits.** It has not been measured. It may give away what is in the training file, so share it
  only with those who may read that.
"""
    if is_first_process():
        (folder / "README.md").write_text(card, encoding="utf-8")
