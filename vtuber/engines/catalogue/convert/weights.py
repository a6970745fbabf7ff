"""Safetensors, read one tensor at a time so that a model larger than memory converts."""

from pathlib import Path

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray

from vtuber.errors import DamagedModelError


class Weights:
    def __init__(self, files: list[Path]) -> None:
        self._tensors = {}
        for file in files:
            try:
                tensors = SafetensorsLocal(file).tensors
                end = max(tensor.data_range.offset + tensor.data_range.size for tensor in tensors.values())
            except (ValueError, KeyError) as error:
                raise DamagedModelError(file) from error
            if end > file.stat().st_size:
                raise DamagedModelError(file)
            self._tensors.update(tensors)
        self.shapes = {name: tensor.shape for name, tensor in self._tensors.items()}

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        tensor = self._tensors[name]
        rows = np.asarray(tensor.mmap_bytes()).reshape(*tensor.shape[:-1], -1)
        return gguf.dequantize(rows, gguf.GGMLQuantizationType[tensor.dtype]).reshape(tensor.shape)
