"""Has C call back into Python, through libc's qsort."""

import ctypes
import sys
import time


@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
def compare(left, right):
    return sum(step for step in range(500)) % 3 - 1


def sort():
    ctypes.CDLL(None).qsort((ctypes.c_int * 100)(), 100, 4, compare)


while time.process_time() < float(sys.argv[1]):
    sort()
