"""Small real tuning jobs for `cargo xtask bench tuning`. Each takes a few milliseconds.

`PROBLEMS[name]` is a function to minimise and its space. A variable is `("real" or "integer",
lower, upper, is_logarithmic)` or `("choice", options)`. A function with a `seed` trains at random.
The data come with scikit-learn, or are simulated here.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.cluster import DBSCAN
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import SGDRegressor
from sklearn.metrics import adjusted_rand_score
from sklearn.tree import DecisionTreeRegressor

Point = dict[str, Any]
Split = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def standardised(table: np.ndarray) -> np.ndarray:
    return (table - table.mean(0)) / (table.std(0) + 1e-9)


def split(rows: np.ndarray, targets: np.ndarray) -> Split:
    order = np.random.default_rng(7).permutation(len(rows))[:500]
    train, test = order[::2], order[1::2]
    return rows[train], targets[train], rows[test], targets[test]


def rms(errors: Any) -> float:
    """The root mean square, which a diverged fit leaves large but finite."""
    return float(np.nan_to_num(np.sqrt(np.mean(np.square(errors))), nan=1e12).clip(max=1e12))


def ridge(rows: np.ndarray, targets: np.ndarray, penalty: float) -> np.ndarray:
    return np.linalg.solve(rows.T @ rows + penalty * np.eye(rows.shape[1]), rows.T @ targets)


@functools.cache
def impedances(products: bool) -> Split:
    rows, targets = datasets.make_friedman3(500, noise=0.05, random_state=3)
    rows = standardised(rows)
    if products:
        rows = np.c_[rows, np.einsum("ni,nj,nk->nijk", rows, rows, rows).reshape(500, -1)]
        rows = np.c_[rows, rows[:, :4] ** 2, rows[:, :4] * np.roll(rows[:, :4], 1, axis=1)]
    return split(standardised(rows), standardised(targets))


def sgd(point: Point, seed: int = 0) -> float:
    """An elastic net on products of the inputs, by stochastic gradient descent."""
    rows, targets, test_rows, test_targets = impedances(True)
    model = SGDRegressor(penalty="elasticnet", max_iter=8, tol=None, random_state=seed, **point)
    return rms(model.fit(rows, targets).predict(test_rows) - test_targets)


def boosting(point: Point, seed: int = 0) -> float:
    """Twelve regression trees, each fitted to the residuals of a sample of the rows."""
    rows, targets, test_rows, test_targets = impedances(False)
    rows, test_rows = rows.astype(np.float32), test_rows.astype(np.float32)
    settings, random = dict(point), np.random.RandomState(seed)
    rate, share = settings.pop("rate"), settings.pop("share")
    for _ in range(12):
        sample = random.permutation(len(rows))[: int(share * len(rows))]
        tree = DecisionTreeRegressor(random_state=random, **settings)
        tree.fit(rows[sample], targets[sample], check_input=False)
        targets = targets - rate * tree.predict(rows, check_input=False)
        test_targets = test_targets - rate * tree.predict(test_rows, check_input=False)
    return rms(test_targets)


@functools.cache
def digits() -> Split:
    pixels, labels = datasets.load_digits(return_X_y=True)
    return split(pixels / 16, np.eye(10)[labels] - 0.1)


def nystroem(point: Point, seed: int = 0) -> float:
    """Ridge regression on an approximate kernel, for handwritten digits."""
    rows, targets, test_rows, test_targets = digits()
    rows, test_rows = rows ** point["contrast"], test_rows ** point["contrast"]
    kernel = Nystroem(
        point["kernel"], gamma=point["gamma"], n_components=point["landmarks"], random_state=seed
    )
    weights = ridge(kernel.fit_transform(rows), targets, point["penalty"])
    return rms(kernel.transform(test_rows) @ weights - test_targets)


@functools.cache
def narma() -> tuple[np.ndarray, np.ndarray]:
    inputs, outputs = np.random.default_rng(1).uniform(0, 0.5, 500), np.zeros(500)
    for t in range(5, 500):
        memory = outputs[t - 1] * (0.3 + 0.05 * outputs[t - 5 : t].sum())
        outputs[t] = memory + 1.5 * inputs[t - 4] * inputs[t] + 0.1
    return inputs, standardised(outputs)


def reservoir(point: Point, seed: int = 0) -> float:
    """An echo state network of 40 units that imitates a nonlinear filter."""
    (inputs, outputs), random = narma(), np.random.default_rng(seed)
    links = random.normal(size=(40, 40)) * (random.random((40, 40)) < point["density"])
    links *= point["radius"] / math.sqrt(40 * point["density"])
    drive = np.outer(inputs - 0.25, random.normal(size=40)) * point["gain"]
    drive += random.normal(size=40) * point["bias"]
    states, state = np.ones((500, 41)), np.zeros(40)
    for t in range(500):
        state += point["leak"] * (np.tanh(links @ state + drive[t]) - state)
        states[t, :40] = state
    weights = ridge(states[30:300], outputs[30:300], point["penalty"])
    return rms(states[300:] @ weights - outputs[300:])


@functools.cache
def wines() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows, labels = datasets.load_wine(return_X_y=True)
    components, sizes, _ = np.linalg.svd(standardised(rows), full_matrices=False)
    return standardised(components), sizes / sizes[0], labels


def clusters(point: Point) -> float:
    """DBSCAN on principal components of wines. Most of the space is flat."""
    components, sizes, labels = wines()
    rows = (components * sizes ** point["decay"])[:, : point["components"]]
    model = DBSCAN(
        point["radius"], min_samples=point["core"], metric=point["metric"], algorithm="brute"
    )
    return 1 - float(adjusted_rand_score(labels, model.fit_predict(rows)))


def daily_cases(point: Point) -> np.ndarray:
    susceptible, exposed, infectious, cases = 1.0, point["seeded"], 0.0, []
    for day in np.arange(0, 120, 0.25):
        distancing = point["reduction"] / (1 + math.exp((point["lockdown"] - day) / 2))
        infected = 0.25 * point["contacts"] * (1 - distancing) * susceptible * infectious
        onset = 0.25 * exposed / point["latency"]
        susceptible, exposed = susceptible - infected, exposed + infected - onset
        infectious += onset - 0.25 * infectious / point["duration"]
        cases.append(onset)
    return np.log1p(4e6 * np.array(cases[::4]))


@functools.cache
def reported_cases() -> np.ndarray:
    truth = {"seeded": 4e-6, "contacts": 0.9, "latency": 5, "duration": 4}
    noise = np.random.default_rng(2).normal(0, 0.15, 120)
    return daily_cases(truth | {"lockdown": 38, "reduction": 0.82}) + noise


def epidemic(point: Point) -> float:
    """The calibration of an SEIR model with a lockdown."""
    return rms(daily_cases(point) - reported_cases())


def thermostat(point: Point, seed: int = 0) -> float:
    """A PID controller of a heater with a delay, a limit and a noisy sensor."""
    noise = np.random.default_rng(seed).normal(0, 0.03, 400).tolist()
    heater = room = sensed = integral = cost = 0.0
    powers = [0.0] * 6
    for t in range(400):
        change = (room + noise[t] - sensed) / point["filter"]
        sensed += change
        wanted = point["p"] * (point["weight"] - sensed) + integral - point["d"] * change
        powers.append(min(max(wanted, 0.0), 3.0))
        if powers[-1] == wanted or not point["clamp"]:
            integral += point["i"] * (1 - sensed)
        heater += (powers[-7] - heater) / 8
        room += (heater - room - (0.6 if t > 200 else 0.0)) / 30
        cost += abs(1 - room) + 0.3 * abs(powers[-1] - powers[-2])
    return cost / 400


def linear(lower: float, upper: float, kind: str = "real") -> tuple:
    return (kind, lower, upper, False)


def log(lower: float, upper: float, kind: str = "real") -> tuple:
    return (kind, lower, upper, True)


def choice(*options: Any) -> tuple:
    return ("choice", list(options))


PROBLEMS: dict[str, tuple[Callable[..., float], dict[str, tuple]]] = {
    "sgd": (
        sgd,
        {
            "loss": choice("squared_error", "huber", "epsilon_insensitive"),
            "alpha": log(1e-7, 1),
            "l1_ratio": linear(0, 1),
            "epsilon": log(1e-3, 2),
            "eta0": log(1e-5, 1),
            "power_t": linear(0, 1),
            "average": choice(False, True),
        },
    ),
    "boosting": (
        boosting,
        {
            "rate": log(0.01, 1),
            "share": linear(0.2, 1),
            "max_depth": linear(1, 10, "integer"),
            "min_samples_leaf": log(1, 50, "integer"),
            "max_features": linear(1, 4, "integer"),
            "min_impurity_decrease": log(1e-7, 0.1),
            "splitter": choice("best", "random"),
        },
    ),
    "nystroem": (
        nystroem,
        {
            "kernel": choice("rbf", "laplacian", "poly"),
            "gamma": log(1e-4, 10),
            "landmarks": log(5, 80, "integer"),
            "penalty": log(1e-6, 100),
            "contrast": log(0.2, 5),
        },
    ),
    "reservoir": (
        reservoir,
        {
            "radius": linear(0.05, 1.5),
            "density": log(0.02, 1),
            "leak": linear(0.05, 1),
            "gain": log(0.01, 10),
            "bias": log(0.01, 3),
            "penalty": log(1e-10, 1),
        },
    ),
    "clusters": (
        clusters,
        {
            "components": linear(2, 13, "integer"),
            "decay": linear(0, 2),
            "radius": log(0.1, 10),
            "core": log(2, 40, "integer"),
            "metric": choice("euclidean", "manhattan", "chebyshev"),
        },
    ),
    "epidemic": (
        epidemic,
        {
            "seeded": log(1e-7, 1e-3),
            "contacts": log(0.1, 2),
            "latency": linear(1, 10),
            "duration": linear(2, 14),
            "lockdown": linear(10, 90),
            "reduction": linear(0, 1),
        },
    ),
    "thermostat": (
        thermostat,
        {
            "p": log(0.05, 50),
            "i": log(1e-4, 1),
            "d": log(0.1, 300),
            "filter": log(1, 50),
            "weight": linear(0, 1),
            "clamp": choice(False, True),
        },
    ),
}
