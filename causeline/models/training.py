"""The one training loop: seeded, resumable, and on a GPU when there is one."""

import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import torch
from safetensors.torch import load_file, save_file
from torch import nn

from causeline.models.schedule import Schedule
from causeline.publish import published

Example = TypeVar("Example")


class Epoch(NamedTuple):
    number: int
    loss: float
    seconds: float


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def describe_device() -> dict[str, object]:
    """What has to be the same for a seed to give the same weights."""
    device = best_device()
    name = (
        torch.cuda.get_device_name()
        if device.type == "cuda"
        else torch.cpu.get_capabilities().get("cpu_name")
    )
    return {"name": name, "bfloat16": _has_bfloat16(device), "threads": torch.get_num_threads()}


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device))


def moved(batch: Any, device: torch.device) -> Any:
    """A named tuple of tensors, or of more such tuples, on the device."""
    if isinstance(batch, torch.Tensor):
        return batch.to(device)
    return type(batch)(*(moved(part, device) for part in batch))


def batches_by_length(
    examples: Sequence[Example], length: Callable[[Example], int], size: int, chance: random.Random
) -> list[list[Example]]:
    """Similar lengths waste little on padding. The jitter gives each epoch other batches."""
    ordered = sorted(examples, key=lambda example: length(example) * chance.uniform(0.9, 1.1))
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    chance.shuffle(batches)
    return batches


def fit(
    model: nn.Module,
    learning_rates: Callable[[str], float],
    batches: Callable[[random.Random], Sequence[Any]],
    schedule: Schedule,
    checkpoint: Path,
    after_epoch: Callable[[Epoch], None],
) -> None:
    """Train a model whose forward pass takes a named tuple of tensors and gives the loss.

    Each epoch has a seed of its own, so a run that resumes from `checkpoint` ends with the same
    weights as one that was never stopped.
    """
    device = best_device()
    model.to(device)
    groups = [
        {
            "params": [weights],
            "peak": learning_rates(name),
            "weight_decay": schedule.weight_decay * (weights.ndim > 1),
        }
        for name, weights in model.named_parameters()
        if weights.requires_grad
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    finished = _resume(model, optimizer, checkpoint) if checkpoint.exists() else 0
    for number in range(finished + 1, schedule.epochs + 1):
        started = time.perf_counter()
        chance = random.Random(f"{schedule.seed}/{number}")
        torch.manual_seed(chance.getrandbits(32))
        epoch = batches(chance)
        total = torch.zeros((), device=device)
        model.train()
        for step, batch in enumerate(epoch):
            progress = (number - 1 + (step + 0.5) / len(epoch)) / schedule.epochs
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * schedule.share_of_peak_rate(progress)
            with mixed_precision(device):
                loss = model(moved(batch, device))
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            total += loss.detach()
        model.eval()
        after_epoch(Epoch(number, total.item() / len(epoch), time.perf_counter() - started))
        with published(checkpoint) as draft:
            save_file(dict(_state(model, optimizer, number)), draft)
    model.eval()


def _has_bfloat16(device: torch.device) -> bool:
    """It is slower than float32 where the processor has to emulate it."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _state(
    model: nn.Module, optimizer: torch.optim.Optimizer, epoch: int
) -> Iterator[tuple[str, torch.Tensor]]:
    yield "epoch", torch.tensor(epoch)
    for name, weights in model.state_dict().items():
        yield f"model/{name}", weights.to("cpu", copy=True)
    for index, moments in optimizer.state_dict()["state"].items():
        yield from ((f"optimizer/{index}/{name}", value) for name, value in moments.items())


def _resume(model: nn.Module, optimizer: torch.optim.Optimizer, checkpoint: Path) -> int:
    saved = load_file(checkpoint)
    weights = {}
    moments: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
    for key, value in saved.items():
        match key.split("/"):
            case ["model", name]:
                weights[name] = value
            case ["optimizer", index, name]:
                moments[int(index)][name] = value
    model.load_state_dict(weights)
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
    return int(saved["epoch"])
