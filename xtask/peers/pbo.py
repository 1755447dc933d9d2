"""One of PyPI `ioh`'s PBO problems, for `eclose optimize --command`: pbo.py NUMBER BITS."""

import json
import sys

import ioh

problem = ioh.get_problem(int(sys.argv[1]), 1, int(sys.argv[2]), ioh.ProblemClass.PBO)
for line in sys.stdin:
    print(problem(json.loads(line)), flush=True)
