"""Opens a converted model's graphs and tokenizer."""

import os
from contextlib import suppress
from pathlib import Path

import onnxruntime
from onnxruntime import OrtAllocatorType, OrtMemoryInfo, OrtMemType
from tokenizers import Tokenizer

from retone.errors import InputError, ModelError
from retone.models.store import REPAIR

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_MOST_THREADS = 8

onnxruntime.disable_telemetry_events()
# One arena for all sessions, since each would otherwise keep the memory of its own largest run.
with suppress(RuntimeError):  # the host program has registered one
    _ARENA = OrtMemoryInfo("Cpu", OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, OrtMemType.DEFAULT)
    onnxruntime.create_and_register_allocator(_ARENA, None)


def usable_cores() -> int:
    return _threads() or min(os.cpu_count() or 1, _MOST_THREADS)


def _threads() -> int:
    """0 leaves the number to the runtime."""
    # Ray sets this to each worker's share of the cores.
    if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return int(threads)
    if hasattr(os, "sched_getaffinity"):
        return min(len(os.sched_getaffinity(0)), _MOST_THREADS)
    return 0


def open_session(
    path: Path | bytes, device: str, *, one_core: bool = False
) -> onnxruntime.InferenceSession:
    if device not in _PROVIDERS:
        raise InputError(f"unknown device {device!r}: use {' or '.join(_PROVIDERS)}")
    if _PROVIDERS[device] not in onnxruntime.get_available_providers():
        raise InputError("the cuda device needs onnxruntime-gpu installed in place of onnxruntime")
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    # The sessions take turns, so one that has finished must not keep the cores busy.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # The graphs are written in their final form, so optimising them only slows the start.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.use_env_allocators", "1")
    # Or the runtime keeps a plan of its memory for each shape of input, and shapes seldom repeat.
    options.enable_mem_pattern = False
    options.intra_op_num_threads = 1 if one_core else _threads()
    try:
        return onnxruntime.InferenceSession(path, options, providers=[_PROVIDERS[device]])
    except Exception:  # the runtime's errors share no base class
        raise ModelError(f"{path!s:.500} is damaged: {REPAIR}") from None


def open_tokenizer(folder: Path) -> Tokenizer:
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception:  # the library raises nothing narrower
        raise ModelError(f"the tokenizer in {folder} is damaged: {REPAIR}") from None
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # "</s>" in a message is text
    return tokenizer
