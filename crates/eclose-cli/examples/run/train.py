"""Fits a polynomial to a noisy sine by gradient descent. It knows nothing of eclose."""

import argparse
import math
import random

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rate", type=float, default=0.01)
parser.add_argument("--degree", type=int, default=3)
arguments = parser.parse_args()

generator = random.Random(1)
inputs = [generator.uniform(-1, 1) for _ in range(60)]
samples = [(x, math.sin(3 * x) + generator.gauss(0, 0.1)) for x in inputs]
training, validation = samples[:30], samples[30:]
weights = [0.0] * (arguments.degree + 1)


def error(x: float, y: float) -> float:
    return sum(weight * x**power for power, weight in enumerate(weights)) - y


for epoch in range(1, 31):
    for x, y in training:
        step = arguments.rate * error(x, y)
        weights = [weight - step * x**power for power, weight in enumerate(weights)]
    loss = math.hypot(*(error(x, y) for x, y in validation)) / math.sqrt(len(validation))
    print(f"epoch {epoch} loss: {loss:.6f} on {len(validation)} samples")
