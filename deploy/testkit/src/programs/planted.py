"""Spends 60, 30 and 10% of its time on three lines, and at three columns of one line."""

import itertools, sys
import time


def spin(steps):
    total = 0
    for step in itertools.repeat(20, steps):  # Each costs the same.
        total ^= step * step
    return total


def by_line():
    spin(6000)  # sixty
    spin(3000)  # thirty
    spin(1000)  # ten


def by_column():
    return "größe", spin(6000) + spin(3000) + spin(1000)  # columns


while time.process_time() < float(sys.argv[1]):
    by_line()
    by_column()
