"""A small convolutional network on MFCCs, trained from scratch on the CPU."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import librosa
import numpy as np
import torch
from torch import nn

from experiments.peers.audio import load

RATE, WINDOW, HOP, CEPSTRA = 24_000, 1024, 480, 24
CHANNELS = (CEPSTRA, 64, 96, 128)
STEPS, BATCH, CROP_FRAMES = 1000, 32, 150


class Network(nn.Module):
    """Three convolutions over time, pooled over the whole clip."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.BatchNorm1d(CEPSTRA))
        for before, after in pairwise(CHANNELS):
            stride = 1 if before == CEPSTRA else 2
            self.body.extend(
                [nn.Conv1d(before, after, 5, stride, padding=2), nn.BatchNorm1d(after), nn.ReLU()]
            )
        self.head = nn.Sequential(nn.Dropout(0.3), nn.Linear(2 * CHANNELS[-1], classes))

    def forward(self, mfcc: torch.Tensor) -> torch.Tensor:
        maps = self.body(mfcc)
        return self.head(torch.cat([maps.mean(dim=2), maps.amax(dim=2)], dim=1))


def classify(paths: Sequence[Path], labels: Sequence[str], tests: Sequence[Path]) -> list[str]:
    names, targets = np.unique(labels, return_inverse=True)
    network = _train([_mfcc(path) for path in paths], torch.from_numpy(targets), len(names))
    with torch.no_grad():
        return [names[network(torch.from_numpy(_mfcc(path))[None]).argmax()] for path in tests]


def _train(clips: Sequence[np.ndarray], targets: torch.Tensor, classes: int) -> Network:
    torch.set_num_threads(1)  # The result would otherwise depend on the number of cores.
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    network = Network(classes)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=STEPS)
    frames = min(CROP_FRAMES, max(clip.shape[1] for clip in clips))
    for _ in range(STEPS):
        chosen = random.integers(len(clips), size=BATCH)
        crops = torch.from_numpy(np.stack([_crop(clips[i], frames, random) for i in chosen]))
        loss = nn.functional.cross_entropy(network(crops), targets[chosen], label_smoothing=0.1)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return network.eval()


def _crop(clip: np.ndarray, frames: int, random: np.random.Generator) -> np.ndarray:
    start = random.integers(max(clip.shape[1] - frames, 0) + 1)
    return clip.take(range(start, start + frames), axis=1, mode="wrap")


@cache
def _mfcc(path: Path) -> np.ndarray:
    """Less their mean over the clip, which describes the microphone and the place."""
    mfcc = librosa.feature.mfcc(
        y=load(path, RATE), sr=RATE, n_mfcc=CEPSTRA, n_fft=WINDOW, hop_length=HOP, n_mels=64
    )
    return mfcc - mfcc.mean(axis=1, keepdims=True)
