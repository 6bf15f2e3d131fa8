"""The user's cache of converted models, filled on first use."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from retone.errors import ModelError
from retone.models.folder import Manifest, read_weights, sha256

# Raise this when conversion writes something else, so that old entries are not reused.
_LAYOUT = 3
_BASE_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_INDEX = "files.json"

# Fills a folder from a base's folder, for a model that is not a base with adapters.
Recipe = Callable[[Path, Path], None]

REPAIR = "run `retone download` to repair it"
log = logging.getLogger("retone")


def cache_root() -> Path:
    return Path(os.environ.get("RETONE_CACHE") or user_cache_path("retone"))


def converted(
    folder: Path, manifest: Manifest, *, repair: bool = False, recipe: Recipe | None = None
) -> Path:
    """The folder of the runnable model. `repair` reads every byte, and rebuilds what is damaged."""
    identity = f"{_LAYOUT} {manifest.base} {manifest.revision} {manifest.weights_sha256}"
    entry = cache_root() / f"{manifest.kind}-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
    if entry.exists() and _is_whole(entry, thorough=repair):
        return entry
    if entry.exists() and not repair:
        raise ModelError(f"the {manifest.kind} in {entry} is damaged: {REPAIR}")
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(entry.with_suffix(".lock")):
            # Another process may have built it while this one waited.
            if not _is_whole(entry, thorough=repair):
                _build(folder, manifest, entry, repair, recipe)
    except OSError as error:
        raise ModelError(
            f"cannot store the {manifest.kind} in {entry.parent}: {error.strerror or error}; "
            "make room, or set RETONE_CACHE to another folder"
        ) from None
    return entry


def _is_whole(entry: Path, *, thorough: bool) -> bool:
    try:
        return all(
            (entry / name).stat().st_size == size
            and (not thorough or sha256(entry / name) == digest)
            for name, (size, digest) in json.loads((entry / _INDEX).read_bytes()).items()
        )
    except (OSError, ValueError):
        return False


def _build(
    folder: Path, manifest: Manifest, entry: Path, repair: bool, recipe: Recipe | None
) -> None:
    from safetensors import SafetensorError

    from retone.models.convert import convert

    trained = {} if recipe else read_weights(folder, manifest)
    draft = entry.with_suffix(".partial")
    for afresh in (False, True):
        base = _base_folder(manifest, afresh)
        log.info("Converting the %s, which happens once", manifest.kind)
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            if recipe:
                recipe(base, draft)
            else:
                convert(base, trained, draft)
            index = {path.name: (path.stat().st_size, sha256(path)) for path in draft.iterdir()}
            (draft / _INDEX).write_text(json.dumps(index), encoding="utf-8")
            shutil.rmtree(entry, ignore_errors=True)
            draft.rename(entry)
            return
        except (SafetensorError, ValueError, KeyError) as error:
            if afresh or not repair:
                raise ModelError(
                    f"the base model in {base} is damaged ({error}): {REPAIR}"
                ) from None
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _base_folder(manifest: Manifest, afresh: bool) -> Path:
    if bases := os.environ.get("RETONE_BASES"):
        folder = Path(bases) / manifest.base.rpartition("/")[2]
    elif Path(manifest.base).is_absolute():
        folder = Path(manifest.base)
    else:
        return _download(manifest, afresh)
    if missing := [name for name in _BASE_FILES if not (folder / name).is_file()]:
        raise ModelError(f"{folder} should hold {manifest.base}, but lacks {', '.join(missing)}")
    return folder


def _download(manifest: Manifest, afresh: bool) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        paths = [
            hf_hub_download(manifest.base, name, revision=manifest.revision, force_download=afresh)
            for name in _BASE_FILES
        ]
    except Exception as error:  # the hub's client lets its HTTP library's own errors through
        cause = getattr(error, "strerror", None) or (
            "huggingface.co cannot be reached, or HF_HUB_OFFLINE is set"
        )
        raise ModelError(
            f"cannot download {manifest.base}, which the first run needs: {cause} "
            f"({type(error).__name__})"
        ) from None
    return Path(paths[0]).parent


def architecture(manifest: Manifest) -> str:
    """The base's model type. Fetches the base, and so shows that conversion will find its files."""
    config = json.loads((_base_folder(manifest, afresh=False) / "config.json").read_bytes())
    return str(config.get("model_type"))
