"""Prints pagmo's nanoseconds per evaluation on its own C++ Rosenbrock.

Arguments: pso or ga, the dimension, the population, the generations.
"""

import sys
import time

import pygmo

dimension, size, generations = map(int, sys.argv[2:])
method = {"pso": pygmo.pso, "ga": pygmo.sga}[sys.argv[1]]
algorithm = pygmo.algorithm(method(gen=generations, seed=1))
population = pygmo.population(pygmo.rosenbrock(dimension), size, seed=1)
start = time.perf_counter_ns()
population = algorithm.evolve(population)
print((time.perf_counter_ns() - start) / (population.problem.get_fevals() - size))
