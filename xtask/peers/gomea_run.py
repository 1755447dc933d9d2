"""Runs PyPI's `gomea` as a black box: gomea_run.py BITS TARGET BUDGET SEED.

It prints each point as 0s and 1s and reads its value. Its last line is `seconds S`: the CPU time
of the search, without any that was spent on getting values.
"""

import sys
import time

import gomea

bits, target, budget, seed = int(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4])
DIGITS = bytes.maketrans(b"\0\1", b"01")
asking = 0.0


class Asked(gomea.fitness.BBOFitnessFunctionDiscrete):
    def objective_function(self, _objective, point):
        global asking
        start = time.thread_time()
        sys.stdout.buffer.write(point.tobytes().translate(DIGITS) + b"\n")
        sys.stdout.buffer.flush()
        value = float(sys.stdin.buffer.readline())
        asking += time.thread_time() - start
        return value


# The search keeps no reference to these two, so they need names.
fitness, linkage = Asked(bits, value_to_reach=target), gomea.linkage.LinkageTree()
search = gomea.DiscreteGOMEA(
    fitness=fitness, linkage_model=linkage, max_number_of_evaluations=budget, random_seed=seed
)
began = time.thread_time()
search.run()
print("seconds", time.thread_time() - began - asking)
