"""Compiles the standard library, for as many seconds of CPU as the argument says."""

import itertools
import os
import pathlib
import sys
import time

library = pathlib.Path(os.__file__).parent
for path in itertools.cycle(sorted(library.glob("*.py"))):
    if time.process_time() >= float(sys.argv[1]):
        break
    compile(path.read_bytes(), path, "exec")
