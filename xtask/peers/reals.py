"""Runs one Python optimiser for `cargo xtask bench reals`, which evaluates its points.

Every line is JSON. A run starts with an object that describes the variables. Each point that this
prints is answered with `[value, constraints]`, where a failure's value is null, or with "stop".
A solver that ends before that is started again.
"""

import functools
import json
import math
import os
import sys
import traceback
import warnings

import numpy as np

warnings.simplefilter("ignore")
# Whatever a library prints must not reach the protocol.
pipe, sys.stdout = sys.stdout, sys.stderr


class Stop(BaseException):
    pass


def ask(point):
    print(json.dumps([float(x) for x in point]), file=pipe, flush=True)
    answer = json.loads(sys.stdin.readline())
    if answer == "stop":
        raise Stop
    value, constraints = answer
    return math.inf if value is None else value, [math.inf if g is None else g for g in constraints]


def value(point):
    return ask(point)[0]


def pycma(task, rng):
    """IPOP-CMA-ES inside the box."""
    import cma

    lower, upper = np.array(task["lower"]), np.array(task["upper"])
    options = {"bounds": [lower, upper], "verbose": -9, "seed": int(rng.integers(1, 2**30))}
    def start():
        return lower + (upper - lower) * rng.uniform(0.1, 0.9, len(lower))
    cma.fmin2(value, start, 0.2 * (upper - lower).max(), options, restarts=9)


def slsqp(task, rng):
    from scipy.optimize import minimize

    start, bounds = rng.uniform(task["lower"], task["upper"]), list(zip(task["lower"], task["upper"]))
    minimize(value, start, method="SLSQP", bounds=bounds, options={"ftol": 1e-11, "maxiter": 10**6})


def differential_evolution(task, rng):
    """With its defaults, but that it neither stops early nor polishes."""
    from scipy.optimize import NonlinearConstraint, differential_evolution

    # SciPy asks for a point's constraints and its value apart. The point is paid for once.
    remembered = functools.lru_cache(1000)(ask)
    def limits(x):
        return remembered(tuple(x))[1]
    is_constrained = bool(ask(rng.uniform(task["lower"], task["upper"]))[1])
    differential_evolution(
        (lambda x: remembered(tuple(x))[0]) if is_constrained else value,
        list(zip(task["lower"], task["upper"])),
        constraints=NonlinearConstraint(limits, -np.inf, 0) if is_constrained else (),
        integrality=[kind != "real" for kind in task["kinds"]],
        tol=0,
        polish=False,
        rng=rng,
    )


def ngopt(task, rng):
    """nevergrad 1.0.12 needs a NumPy before 2.4."""
    import nevergrad as ng

    space = ng.p.Array(shape=(len(task["lower"]),), lower=task["lower"], upper=task["upper"])
    space.random_state.seed(int(rng.integers(2**30)))
    optimiser = ng.optimizers.NGOpt(space, budget=task["budget"])
    while True:
        candidate = optimiser.ask()
        optimiser.tell(candidate, value(candidate.value))


def tpe(task, rng):
    """Optuna's default sampler, which is told the constraints."""
    import optuna

    def suggest(trial, name, lower, upper, kind):
        if kind == "real":
            return trial.suggest_float(name, lower, upper)
        if kind == "integer":
            return trial.suggest_int(name, int(lower), int(upper))
        return trial.suggest_categorical(name, range(int(lower), int(upper) + 1))

    def objective(trial):
        variables = enumerate(zip(task["lower"], task["upper"], task["kinds"]))
        result, constraints = ask([suggest(trial, str(i), *variable) for i, variable in variables])
        trial.set_user_attr("constraints", constraints or [0.0])
        return result

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(
        seed=int(rng.integers(2**30)), constraints_func=lambda trial: trial.user_attrs["constraints"]
    )
    study = optuna.create_study(sampler=sampler)
    while True:
        trial = study.ask()
        study.tell(trial, objective(trial))


SOLVERS = {"pycma": pycma, "slsqp": slsqp, "de": differential_evolution, "ngopt": ngopt, "optuna": tpe}

for line in sys.stdin:
    task = json.loads(line)
    rng = np.random.default_rng(task["seed"])
    try:
        while True:
            SOLVERS[sys.argv[1]](task, rng)
    except Stop:
        pass
    except Exception:  # noqa: BLE001
        # nevergrad's threads would keep a failed process alive, and the benchmark waiting.
        traceback.print_exc()
        os._exit(1)
