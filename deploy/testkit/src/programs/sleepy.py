"""Sleeps for most of the time, which takes little of its CPU time."""

import sys
import time


def work():
    return sum(step * step for step in range(20000))


while time.process_time() < float(sys.argv[1]):
    work()
    time.sleep(0.001)
