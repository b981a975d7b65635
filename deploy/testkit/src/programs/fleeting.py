"""Makes code objects that live briefly and take each other's addresses. Only those of heavy_N.py call heavy()."""

import itertools
import sys
import time


def heavy():
    return sum(step * step for step in range(30000))


def light():
    return sum(step * step for step in range(30000))


for number in itertools.count(1000):
    if time.process_time() > float(sys.argv[1]):
        break
    name = ("heavy", "light")[number % 2]
    exec(compile(f"{name}()", f"{name}_{number}.py", "exec"))
