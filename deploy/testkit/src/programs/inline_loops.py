"""Spends 60, 30 and 10% of its time in three loops of one function, which CPython's JIT compiles."""

import sys
import time


def loops():
    total = 0
    for step in range(60000):
        total += step & 3
    for step in range(30000):
        total += step & 3
    for step in range(10000):
        total += step & 3


while time.process_time() < float(sys.argv[1]):
    loops()
