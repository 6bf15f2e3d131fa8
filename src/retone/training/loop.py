"""The training loop that every model shares: LoRA on a frozen base, resumable."""

import json
import random
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from accelerate import PartialState
from huggingface_hub import hf_hub_download
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import Linear as LoraLinear
from transformers import Trainer, TrainingArguments
from transformers.trainer_utils import get_last_checkpoint

from retone.errors import InputError, ModelError
from retone.models import pretrained
from retone.models.folder import Floats, Manifest, read_weights, write_weights
from retone.training.workplace import check_unfinished

Batch = dict[str, torch.Tensor]
Example = TypeVar("Example")

ROBERTA = pretrained.ROBERTA
BERT = ("google-bert/bert-base-cased", "cd5ef92a9fb2f889e972770a36d4ed042daf221e")
BART = ("facebook/bart-large-cnn", "37f520fa929c961707657b28798b30c003dd100b")

_FP16 = torch.finfo(torch.float16).max  # ranges are stored in it, and T5's can be larger
_LAYER = r".*coder\.(layers?|block)\.\d+"

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# On a CPU, the backward pass of the fused attention is slow in bf16.
ATTENTION = "sdpa" if DEVICE == "cuda" else "eager"
torch.backends.cuda.enable_cudnn_sdp(False)  # it would compile anew for each length of batch
_BF16 = DEVICE == "cuda" or torch.cpu._is_avx512_bf16_supported()


@dataclass(frozen=True)
class Settings:
    output: Path
    epochs: float = 2
    batch_size: int = 128
    learning_rate: float = 4e-4
    rank: int = 32
    seed: int = 0
    start_from: Path | None = None
    top_layers: int | None = None  # train only these, which spares a CPU their backward pass
    full: bool = False  # train the base's own weights, in place of the adapters

    def __post_init__(self) -> None:
        check_unfinished(self.output)


def pinned(base: str) -> tuple[str, str | None]:
    """A base as a manifest names it: a folder's full path, or a hub model at today's revision."""
    if Path(base).is_dir():
        return str(Path(base).resolve()), None
    try:
        return base, Path(hf_hub_download(base, "config.json")).parent.name
    except Exception as error:  # the hub's client lets its HTTP library's own errors through
        cause = type(error).__name__
        raise ModelError(f"{base} is no folder, and the hub does not give it ({cause})") from None


def autocast() -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16, enabled=_BF16)


def add_adapters(network: torch.nn.Module, rank: int) -> None:
    """Alpha equals the rank, so that merging is `weight + B @ A`."""
    layers = r".*layers?\.\d+\..*(query|key|value|dense|_proj|fc1|fc2|\.([qkvo]|w[io](_\d)?))"
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=layers), network)
    for module in network.modules():
        if isinstance(module, LoraLinear):
            module.cast_input_dtype_enabled = False  # autocast would only cast it back


def batches_by_length(
    examples: Sequence[Example],
    length: Callable[[Example], int],
    collate: Callable[[Sequence[Example]], Batch],
    size: int,
) -> list[Batch]:
    """Lengths are blurred a little, so that a batch is not all of one kind of text."""
    rng = random.Random(0)
    ordered = sorted(examples, key=lambda example: length(example) * rng.uniform(0.95, 1.05))
    return [collate(ordered[start : start + size]) for start in range(0, len(ordered), size)]


class _AdapterTrainer(Trainer):
    """Checkpoints hold what is trained, not the frozen base."""

    def _save(self, output_dir: str | None = None, state_dict: Any = None) -> None:
        assert self.model is not None
        trained = {name: p.data for name, p in self.model.named_parameters() if p.requires_grad}
        super()._save(output_dir, trained)

    def _issue_warnings_after_load(self, load_result: Any) -> None:
        if load_result.unexpected_keys:
            raise InputError(f"{self.args.output_dir} holds another model's unfinished training")


@contextmanager
def _only_top_layers(model: torch.nn.Module, count: int | None) -> Iterator[None]:
    """Freezes the adapters of all but the last layers. A decoder lies above its encoder."""
    layers = [m for name, m in model.named_modules() if re.fullmatch(_LAYER, name)]
    below = [] if count is None else layers[: max(0, len(layers) - count)]
    frozen = [m for layer in below for m in layer.modules() if isinstance(m, LoraLinear)]
    trained = [p for module in frozen for p in module.parameters() if p.requires_grad]
    for module in frozen:
        module.merge()
    for parameter in trained:
        parameter.requires_grad_(False)
    yield
    for parameter in trained:
        parameter.requires_grad_(True)
    for module in frozen:
        module.unmerge()


def fit(model: torch.nn.Module, batches: list[Batch], settings: Settings) -> None:
    checkpoints = settings.output / "checkpoints"
    checkpoints.mkdir(parents=True, exist_ok=True)
    arguments = TrainingArguments(
        output_dir=str(checkpoints),
        num_train_epochs=settings.epochs,
        per_device_train_batch_size=1,
        learning_rate=settings.learning_rate,
        warmup_steps=0.05,
        weight_decay=0.01,
        bf16=_BF16,
        use_cpu=DEVICE == "cpu",
        save_steps=0.1,
        save_total_limit=1,
        logging_steps=0.1,
        logging_nan_inf_filter=False,
        remove_unused_columns=False,
        report_to="none",
        seed=settings.seed,
    )
    # Several GPUs take a process each. In one process they would be dealt batches they drop.
    arguments._n_gpu = min(arguments.n_gpu, 1)
    if settings.full:
        for name, parameter in model.named_parameters():
            parameter.requires_grad_(".lora_" not in name)
    with _only_top_layers(model, settings.top_layers):
        trainer = _AdapterTrainer(model, arguments, lambda batch: batch[0], batches)
        trainer.train(resume_from_checkpoint=get_last_checkpoint(str(checkpoints)))
    model.eval()


def _stored_name(name: str) -> str:
    for wrapper in ("network.", "model."):
        name = name.removeprefix(wrapper)
    return name.replace(".default.weight", "").replace(".base_layer", "")


def load_trained(model: torch.nn.Module, folder: Path, kind: str) -> None:
    weights = read_weights(folder, Manifest.read(folder, kind))
    for name, parameter in model.named_parameters():
        # A base that was fine-tuned in full stays trainable, and so is saved again.
        if parameter.requires_grad or _stored_name(name) in weights:
            parameter.requires_grad_().data.copy_(torch.from_numpy(weights[_stored_name(name)]))


def save(
    model: torch.nn.Module,
    batches: list[Batch],
    manifest: Manifest,
    folder: Path,
    ranges_from: Path | None = None,
) -> None:
    """`ranges_from` is an earlier model, which saw more kinds of text than `batches` hold."""
    if not PartialState().is_main_process:
        return
    if ranges_from:
        earlier = read_weights(ranges_from, Manifest.read(ranges_from, manifest.kind))
        weights = {name: array for name, array in earlier.items() if name.endswith("_range")}
    else:
        weights = _input_ranges(model, batches[:: max(1, len(batches) // 12)])
    for name, parameter in model.named_parameters():
        if parameter.requires_grad or ".lora_" in name:
            weights[_stored_name(name)] = parameter.detach().float().cpu().numpy()
    replace(manifest, weights_sha256=write_weights(folder, weights)).write(folder)
    shutil.rmtree(folder / "checkpoints", ignore_errors=True)


def write_report(folder: Path, report: dict[str, Any]) -> None:
    (folder / "training.json").write_text(json.dumps(report) + "\n", encoding="utf-8")


def _input_ranges(model: torch.nn.Module, batches: list[Batch]) -> dict[str, Floats]:
    """How large each input channel of each layer gets. Conversion to int8 evens them out."""
    ranges: dict[str, Floats] = {}

    def recorder(name: str) -> Callable[..., None]:
        def record(_: torch.nn.Module, inputs: tuple[torch.Tensor]) -> None:
            peak = inputs[0].abs().flatten(0, -2).amax(0).float().clamp(max=_FP16).cpu().numpy()
            ranges[name] = np.maximum(peak, ranges.get(name, peak))

        return record

    hooks = [
        module.register_forward_pre_hook(recorder(f"{_stored_name(name)}.input_range"))
        for name, module in model.named_modules()
        if isinstance(module, LoraLinear)
    ]
    for batch in batches:
        predict(model, batch)
    for hook in hooks:
        hook.remove()
    return ranges


def predict(model: torch.nn.Module, batch: Batch) -> Any:
    with torch.no_grad(), autocast():
        return model(**{name: tensor.to(DEVICE) for name, tensor in batch.items()})
