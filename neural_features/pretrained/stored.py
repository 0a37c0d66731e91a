"""Getting a network by its name or from a folder, and keeping a copy that opens without the hub.

Weights are read only from safetensors, and no code that comes with a network is ever run.
"""

import os
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoTokenizer
from transformers.utils import logging as transformers_logging

from decoder import UserError

NETWORK_FOLDER = "network"
# With these, transformers would import other libraries, or read files other than safetensors.
_REFUSED_KEYS = ("quantization_config", "transformers_weights")
_REFUSED_FILE = "adapter_config.json"


class Origin:
    """Where a network's files are: a folder, or a name on the Hugging Face hub."""

    def __init__(self, place: str | Path) -> None:
        """A `Path` is a copy that `save` has written, and a string is what the user asked for."""
        # The tokeniser would otherwise use every core, whatever the number of threads.
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
        self._is_copy, folder = isinstance(place, Path), Path(place).expanduser()
        self.is_local = is_local = self._is_copy or folder.is_dir()
        self.name = str(folder if is_local else place)
        self._arguments = {"trust_remote_code": False, "local_files_only": is_local}
        with self._reading():
            if is_local and not (folder / "config.json").is_file():
                raise ValueError("it has no config.json")
            self.config: Any = AutoConfig.from_pretrained(self.name, **self._arguments)
            if any(getattr(self.config, key, None) for key in _REFUSED_KEYS):
                raise ValueError("it is quantised, or names a file of weights of its own")
            if (folder / _REFUSED_FILE).exists():
                raise ValueError("it holds adapters, which must be merged into the weights first")

    def tokenizer(self, **arguments: Any) -> Any:
        with self._reading():
            tokenizer = AutoTokenizer.from_pretrained(self.name, **self._arguments, **arguments)
            if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
                raise ValueError("it has no files for its tokeniser")
        # A text that happens to spell a special token such as </s> must stay text.
        tokenizer.split_special_tokens = True
        return tokenizer

    def network(self, kind: Any, dtype: torch.dtype, unused: str | None = None) -> Any:
        """`kind` is an `AutoModel` class. Weights whose names start with `unused` may be absent."""
        with self._reading():
            network, report = kind.from_pretrained(
                self.name,
                config=self.config,
                dtype=dtype,
                use_safetensors=True,
                # Without these three, transformers may fetch kernels from the hub and run them.
                use_kernels=False,
                attn_implementation=None,
                experts_implementation=None,
                output_loading_info=True,
                **self._arguments,
            )
            # transformers fills a missing weight with random numbers.
            for name in sorted(report["missing_keys"]):
                if not (unused and name.startswith(unused)):
                    raise ValueError(f"it lacks the weight '{name}'")
        return network.eval().requires_grad_(False)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with _quietly():
                yield
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            RuntimeError,
            SafetensorError,
        ) as error:
            reason = str(error).strip().partition("\n")[0].rstrip(".")
            remedy = (
                "restore the folder from a copy, or train it again"
                if self._is_copy
                else "give the name or the folder of a Hugging Face model with safetensors weights"
            )
            raise UserError(f"{self.name} cannot be loaded ({reason}); {remedy}") from None


def save(folder: Path, network: Any, tokenizer: Any) -> None:
    home = folder / NETWORK_FOLDER
    with _quietly():
        network.save_pretrained(home)
        tokenizer.save_pretrained(home)
    for weights in home.glob("*.safetensors"):  # They are written for their owner's eyes only.
        shutil.copymode(home / "config.json", weights)


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide the reports and bars of transformers. The hub still shows the bars of downloads."""
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()
    hook = transformers_logging.set_tqdm_hook(
        lambda bar, arguments, keywords: bar(*arguments, **keywords | {"disable": True})
    )
    try:
        with warnings.catch_warnings():
            # Marian's tokeniser asks for a library that only normalises punctuation.
            warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")
            yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        transformers_logging.set_tqdm_hook(hook)


def dtype_for(precision: str, device: torch.device) -> torch.dtype:
    """bfloat16 is about three times as fast as float32 on hardware that has it, and else slower."""
    if precision != "auto":
        return torch.float32 if precision == "float32" else torch.bfloat16
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if is_native else torch.float32
