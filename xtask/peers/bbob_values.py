"""Prints crates/eclose-problems/src/bbob/ioh_values.csv: what PyPI's `ioh` gives for BBOB."""

import math

import ioh

print("function,dimension,instance,lowest,near,between,far")
for function in range(1, 25):
    for dimension, instance in [(2, 1), (5, 7), (20, 115), (40, 3)]:
        problem = ioh.get_problem(function, instance, dimension)
        points = [[size * math.sin(size + i * i) for i in range(1, dimension + 1)] for size in (0.3, 2, 5)]
        values = [f"{problem(point):.12g}" for point in points]
        print(function, dimension, instance, problem.optimum.y, *values, sep=",")
