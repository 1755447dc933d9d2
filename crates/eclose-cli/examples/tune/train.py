"""Trains a small neural network on a curve, once for each line of settings that eclose sends.

The value is the error on points that the network was not trained on. The constraint keeps the
network within 50 weights.
"""

import json
import math
import random
import sys

MAX_WEIGHTS = 50
CURVE = [(i / 40 - 1, math.sin(3 * (i / 40 - 1))) for i in range(81)]

# Each function, and its slope in terms of its output.
ACTIVATIONS = {
    "tanh": (math.tanh, lambda h: 1 - h * h),
    "relu": (lambda z: max(z, 0.0), lambda h: float(h > 0)),
}


def train(rate, hidden, activation, shuffle, epochs):
    rng = random.Random(1)
    function, slope = ACTIVATIONS[activation]
    units = [[rng.gauss(0, 2), rng.gauss(0, 1), 0.0] for _ in range(hidden)]

    def forward(x):
        outputs = [function(weight * x + bias) for weight, bias, _ in units]
        return outputs, sum(h * unit[2] for h, unit in zip(outputs, units))

    training, validation = CURVE[::2], CURVE[1::2]
    for _ in range(epochs):
        if shuffle:
            rng.shuffle(training)
        for x, y in training:
            outputs, prediction = forward(x)
            step = rate * (prediction - y)
            for h, unit in zip(outputs, units):
                inner_step = step * unit[2] * slope(h)
                unit[:] = unit[0] - inner_step * x, unit[1] - inner_step, unit[2] - step * h
    errors = [forward(x)[1] - y for x, y in validation]
    return sum(error * error for error in errors) / len(errors)


for line in sys.stdin:
    settings = json.loads(line)
    answer = {"value": train(**settings), "constraints": [3 * settings["hidden"] - MAX_WEIGHTS]}
    print(json.dumps(answer), flush=True)
