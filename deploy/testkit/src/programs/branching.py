"""Does little but call. Each call has a column of its own, so a stack shows whether it can be true."""

import asyncio
import os
import sys
import threading
import time


def leaf(number):
    return number + 1


def twig(number):
    return number - 1


def left(number):
    return leaf(number) + leaf(number)


def right(number):
    return twig(number) + left(number)


def numbers():
    for number in range(200):
        yield left(number) + right(number)


def in_generator():
    for _ in numbers():
        pass


async def in_task():
    for number in range(20000):
        right(number)
    await asyncio.sleep(0)


def repeat(work):
    end = time.thread_time() + float(sys.argv[1])
    while time.thread_time() < end:
        work()


def in_thread():
    repeat(in_generator)


def in_child():
    repeat(in_generator)


repeat(in_generator)
repeat(lambda: asyncio.run(in_task()))
thread = threading.Thread(target=in_thread)
thread.start()
thread.join()
if os.fork() == 0:
    in_child()
else:
    os.wait()
