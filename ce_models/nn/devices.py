"""Device selection, precision and transfers for the PyTorch networks."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ce_models.errors import DeviceMemoryError, ModelError
from ce_models.nn.device_names import check_device_name


def list_supported_gpus() -> list[torch.device]:
    """Return the CUDA devices that this PyTorch build has kernels for. `is_available` also accepts older ones."""
    indices = range(torch.cuda.device_count()) if torch.cuda.is_available() else ()
    return [
        torch.device("cuda", index)
        for index in indices
        if has_kernels(torch.cuda.get_device_capability(index), torch.cuda.get_arch_list())
    ]


def has_kernels(capability: tuple[int, int], build_targets: list[str]) -> bool:
    """Machine code (`sm_`) runs on later GPUs of its major version, and PTX (`compute_`) on all later GPUs."""
    for code_type, major, minor in re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(build_targets)):
        if (int(major), int(minor)) <= capability and (code_type == "compute" or int(major) == capability[0]):
            return True
    return False


def list_devices(name: str) -> list[torch.device]:
    """Return the devices that `name` (auto, cpu, cuda or cuda:N) allows. The list is never empty."""
    check_device_name(name)
    gpus = [] if name == "cpu" else [gpu for gpu in list_supported_gpus() if name in ("auto", "cuda", str(gpu))]
    if not gpus and name.startswith("cuda"):
        raise ModelError(
            f"The device {name!r} is not available: PyTorch {torch.__version__} sees {torch.cuda.device_count()} "
            f"CUDA devices here, and supports {len(list_supported_gpus())} of them."
        )
    return gpus or [torch.device("cpu")]


def choose_device(name: str = "auto") -> torch.device:
    return list_devices(name)[0]


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def use_bfloat16(device: torch.device) -> AbstractContextManager[object]:
    """Autocast to bfloat16, which needs no loss scaling, unlike float16."""
    return torch.autocast(device.type, torch.bfloat16)


@contextmanager
def run_inference(device: torch.device, *, bfloat16: bool = False) -> Iterator[None]:
    """Use full float32 on every device unless `bfloat16` is set, so that the device does not change mentions."""
    with ExitStack() as stack:
        stack.enter_context(torch.inference_mode())
        if bfloat16:
            stack.enter_context(use_bfloat16(device))
        elif device.type == "cuda":
            # By default cuDNN rounds the operands of LSTMs and convolutions to TF32.
            stack.enter_context(torch.backends.cudnn.flags(enabled=True, allow_tf32=False))
        yield


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    """Copy `array` to `device`. A copy from pinned memory does not wait for the kernels that are queued."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


def move_network[Network: nn.Module](network: Network, device_name: str) -> Network:
    """Move a loaded `network` to its device. A device failure must not be reported as a corrupt model."""
    device = choose_device(device_name)
    try:
        return network.to(device)
    except torch.OutOfMemoryError:
        raise DeviceMemoryError("the model's weights") from None
    except RuntimeError as error:
        raise ModelError(f"Cannot load the model on {device}: {str(error).splitlines()[0]}") from error


@dataclass
class BatchLimit:
    """An inference batch size that is halved, permanently, each time the device runs out of memory."""

    size: int
    min_size: int

    def run_batches[Result](self, process: Callable[[int], Result]) -> Result:
        """Call `process(size)` until it fits in the device's memory."""
        while True:
            try:
                return process(self.size)
            except torch.OutOfMemoryError:
                if self.size <= self.min_size:
                    raise DeviceMemoryError("the smallest batch") from None
                self.size = max(self.size // 2, self.min_size)


@contextmanager
def limit_threads(max_threads: int) -> Iterator[None]:
    thread_count = torch.get_num_threads()
    torch.set_num_threads(min(thread_count, max_threads))
    try:
        yield
    finally:
        torch.set_num_threads(thread_count)
