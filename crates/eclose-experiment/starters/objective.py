"""Reads a point from each line, and answers with the value to minimise."""

import json
import sys

for line in sys.stdin:
    point = json.loads(line)
    print(sum((x - 1) ** 2 for x in point), flush=True)
