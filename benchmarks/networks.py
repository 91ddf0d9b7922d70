"""Time an epoch of CNN-GRU-Attention against the same network in eager PyTorch.

    python benchmarks/networks.py --torch-python PATH

PATH is a Python that has PyTorch and NumPy, which fishgrounds does not need. Both sides start from the same weights,
which is checked, and train on the same simulated rows, shaped like the study's: 120 months of 45 to 80 cells.
Times are processor seconds.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np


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

    seconds = []
    for count in (1, epochs):
        start = time.process_time()
        _, losses = train(network, samples, month_by_month, random, epochs=count)
        seconds.append(time.process_time() - start)
    print(f"fishgrounds: {len(losses)} epochs end at a loss of {losses[-1, 0]:.5f}")
    return seconds[0] - seconds[1] / epochs, seconds[1]


def time_torch(folder: Path, epochs: int) -> float:
    import torch
    from torch.nn import functional

    torch.set_num_threads(1)  # idle threads would spin, and count against it
    problem = np.load(folder / "problem.npz")
    weights = [
        torch.tensor(problem[name], requires_grad=True)
        for name in problem
        if name.startswith("arr_")
    ]
    c1, c1_bias, c2, c2_bias, dense, dense_bias, gru, gru_bias, gates, candidate, *top = weights
    key, key_bias, context, last, last_bias, output, output_bias = top
    for at in (0, 2):  # into PyTorch's own layout of filter, channel and step
        weights[at] = (
            weights[at].detach().reshape(3, -1, weights[at].shape[1]).permute(2, 1, 0).contiguous()
        )
    c1, c2 = weights[0].requires_grad_(), weights[2].requires_grad_()

    def network(patches: torch.Tensor, training: bool) -> torch.Tensor:
        pooled = functional.max_pool1d(
            functional.conv1d(patches.transpose(1, 2), c1, c1_bias, padding=1).relu(), 4
        )
        steps = (
            functional.conv1d(pooled, c2, c2_bias, padding=1).relu().permute(2, 0, 1) @ dense
            + dense_bias
        )
        state, states = torch.zeros(len(patches), 6), []
        for driven in (
            steps @ gru + gru_bias
        ):  # nn.GRU puts the reset gate elsewhere than the paper does
            update, reset = torch.sigmoid(driven[:, :12] + state @ gates).chunk(2, dim=1)
            state = torch.lerp(
                state, torch.tanh(driven[:, 12:] + (reset * state) @ candidate), update
            )
            states.append(state)
        stacked = torch.stack(states)
        summary = (
            torch.softmax(torch.tanh(stacked @ key + key_bias) @ context, dim=0) * stacked
        ).sum(dim=0)
        return torch.sigmoid(
            functional.dropout(summary @ last + last_bias, 0.2, training) @ output + output_bias
        )[:, 0]

    patches, answers = torch.tensor(problem["patches"]), torch.tensor(problem["answers"])
    np.testing.assert_allclose(network(patches, False).detach(), problem["untrained"], atol=1e-5)
    sizes, optimiser = (
        np.bincount(problem["months"]).tolist(),
        torch.optim.Adam(weights, 1e-3, eps=1e-7),
    )
    start = time.process_time()
    for _ in range(epochs):
        total = 0.0
        for batch, wanted in zip(patches.split(sizes), answers.split(sizes), strict=True):
            optimiser.zero_grad()
            loss = functional.mse_loss(network(batch, True), wanted)
            loss.backward()
            optimiser.step()
            total += loss.item() * len(batch)
    seconds = time.process_time() - start
    print(
        f"PyTorch {torch.__version__}: {epochs} epochs end at a loss of {total / len(answers):.5f}"
    )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch-python", default=sys.executable)
    parser.add_argument("--epochs", type=int, default=30)
    parser.add_argument("--as-torch", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if folder := arguments.as_torch:
        (folder / "seconds").write_text(str(time_torch(folder, arguments.epochs)))
        return
    with tempfile.TemporaryDirectory() as name:
        compiling, ours = time_ours(Path(name), arguments.epochs)
        sys.stdout.flush()
        subprocess.run(
            [
                arguments.torch_python,
                __file__,
                f"--as-torch={name}",
                f"--epochs={arguments.epochs}",
            ],
            check=True,
        )
        plain = float((Path(name) / "seconds").read_text())
    print(
        f"An epoch takes {ours / arguments.epochs:.3f} s against {plain / arguments.epochs:.3f} s: {plain / ours:.1f}x"
    )
    print(
        f"With {compiling:.1f} s of compiling, once in a process: {plain / (ours + compiling):.1f}x"
    )


if __name__ == "__main__":
    main()
