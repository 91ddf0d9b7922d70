"""Time an epoch of CNN-GRU-Attention against the same network in eager PyTorch.

    python benchmarks/networks.py --torch-python PATH

PATH is a Python that has PyTorch and NumPy, which fishgrounds does not need. Both sides start from
the same weights, which is checked. They train on the same simulated rows, shaped like the study's:
120 months of 45 to 80 cells. Times are processor seconds.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import torch

GRU_UNITS = 6
WEIGHT_NAMES = (
    *("conv1", "conv1_bias", "conv2", "conv2_bias", "dense", "dense_bias"),
    *("gru", "gru_bias", "gates", "candidate"),
    *("key", "key_bias", "context"),
    *("last", "last_bias", "output", "output_bias"),
)
"""In the order in which JAX lists our network's arrays."""


def time_ours(folder: Path, epochs: int) -> tuple[float, float]:
    """Seconds to compile, and to train. Leaves the problem in `folder`."""
    import jax

    from fishgrounds.forecast.published.networks import CNN_GRU_ATTENTION
    from fishgrounds.forecast.published.training import Samples, apply, month_by_month, train

    random = np.random.default_rng(0)
    months = np.arange(120).repeat(random.integers(45, 81, 120))
    patches = random.uniform(0.1, 1, (len(months), 25, 6)).astype(np.float32)
    samples = Samples((patches,), 0.1 + 0.6 * patches[:, 12, 3] ** 2, months)
    network = CNN_GRU_ATTENTION.build(random, 6)
    rows = {
        "patches": patches,
        "answers": samples.cpue,
        "months": months,
        "untrained": apply(network, (patches,)),
    }
    np.savez(folder / "problem.npz", *jax.tree.leaves(network), **rows)

    def timed_training(epoch_count: int) -> tuple[float, float]:
        start = time.process_time()
        _, losses = train(network, samples, month_by_month, random, epochs=epoch_count)
        return time.process_time() - start, losses[-1, 0]

    first_epoch_seconds, _ = timed_training(1)  # this one compiles
    training_seconds, last_loss = timed_training(epochs)
    print(f"fishgrounds: {epochs} epochs end at a loss of {last_loss:.5f}")
    return first_epoch_seconds - training_seconds / epochs, training_seconds


class TorchNetwork:
    """CNN-GRU-Attention, with the weights that `time_ours` left."""

    def __init__(self, problem: Mapping[str, np.ndarray]) -> None:
        import torch

        self.weights = {}
        for place, name in enumerate(WEIGHT_NAMES):
            weight = torch.tensor(problem[f"arr_{place}"])
            if name in ("conv1", "conv2"):  # into PyTorch's layout of filter, channel and step
                weight = weight.reshape(3, -1, weight.shape[1]).permute(2, 1, 0).contiguous()
            self.weights[name] = weight.requires_grad_()

    def __call__(self, patches: "torch.Tensor", training: bool) -> "torch.Tensor":
        from torch.nn import functional

        features = self._convolve("conv1", patches.transpose(1, 2))
        features = self._convolve("conv2", functional.max_pool1d(features, 4))
        states = self._gru(self._linear("dense", features.permute(2, 0, 1)))
        attention = (self._linear("key", states).tanh() @ self.weights["context"]).softmax(dim=0)
        summary = (attention * states).sum(dim=0)
        hidden = functional.dropout(self._linear("last", summary), 0.2, training)
        return self._linear("output", hidden).sigmoid()[:, 0]

    def _convolve(self, name: str, inputs: "torch.Tensor") -> "torch.Tensor":
        from torch.nn.functional import conv1d

        return conv1d(inputs, self.weights[name], self.weights[f"{name}_bias"], padding=1).relu()

    def _linear(self, name: str, inputs: "torch.Tensor") -> "torch.Tensor":
        return inputs @ self.weights[name] + self.weights[f"{name}_bias"]

    def _gru(self, steps: "torch.Tensor") -> "torch.Tensor":
        """Written out, since nn.GRU puts the reset gate elsewhere than the paper does."""
        import torch

        state = torch.zeros(steps.shape[1], GRU_UNITS)
        states = []
        for inputs in self._linear("gru", steps):
            gate_inputs = inputs[:, : 2 * GRU_UNITS] + state @ self.weights["gates"]
            update, reset = gate_inputs.sigmoid().chunk(2, dim=1)
            candidate = inputs[:, 2 * GRU_UNITS :] + (reset * state) @ self.weights["candidate"]
            state = torch.lerp(state, candidate.tanh(), update)
            states.append(state)
        return torch.stack(states)


def time_torch(folder: Path, epochs: int) -> float:
    import torch

    torch.set_num_threads(1)  # idle threads would spin, and count against it
    problem = np.load(folder / "problem.npz")
    network = TorchNetwork(problem)
    patches = torch.tensor(problem["patches"])
    answers = torch.tensor(problem["answers"])
    np.testing.assert_allclose(network(patches, False).detach(), problem["untrained"], atol=1e-5)

    month_sizes = np.bincount(problem["months"]).tolist()
    batches = list(zip(patches.split(month_sizes), answers.split(month_sizes), strict=True))
    optimiser = torch.optim.Adam(network.weights.values(), 1e-3, eps=1e-7)
    start = time.process_time()
    for _ in range(epochs):
        summed_loss = 0.0
        for batch_patches, batch_answers in batches:
            optimiser.zero_grad()
            loss = torch.nn.functional.mse_loss(network(batch_patches, True), batch_answers)
            loss.backward()
            optimiser.step()
            summed_loss += loss.item() * len(batch_answers)
    seconds = time.process_time() - start
    last_loss = summed_loss / len(answers)
    print(f"PyTorch {torch.__version__}: {epochs} epochs end at a loss of {last_loss:.5f}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch-python", default=sys.executable)
    parser.add_argument("--epochs", type=int, default=30)
    parser.add_argument("--as-torch", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    epochs = arguments.epochs
    if arguments.as_torch:  # this is the second process
        seconds = time_torch(arguments.as_torch, epochs)
        (arguments.as_torch / "seconds").write_text(str(seconds))
        return

    with tempfile.TemporaryDirectory() as folder:
        compiling, ours = time_ours(Path(folder), epochs)
        sys.stdout.flush()
        command = [arguments.torch_python, __file__, f"--as-torch={folder}", f"--epochs={epochs}"]
        subprocess.run(command, check=True)
        theirs = float((Path(folder) / "seconds").read_text())
    ratio = theirs / ours
    ratio_with_compiling = theirs / (ours + compiling)
    print(f"An epoch takes {ours / epochs:.3f} s against {theirs / epochs:.3f} s: {ratio:.1f}x")
    print(f"With {compiling:.1f} s of compiling, once in a process: {ratio_with_compiling:.1f}x")


if __name__ == "__main__":
    main()
