"""What a plugin may use of this package. The names below are public; their modules are not."""

from neural_features.contexts import windows
from neural_features.devices import torch_device
from neural_features.options import TrainingOptions
from neural_features.training import start_torch, train_network
from neural_features.word_ids import WordIds

__all__ = ["TrainingOptions", "WordIds", "start_torch", "torch_device", "train_network", "windows"]
