"""Rewrites the standard library in pure Python, for as many seconds of CPU as given."""

import ast
import difflib
import io
import itertools
import os
import pathlib
import sys
import time
import tokenize

library = pathlib.Path(os.__file__).parent
for path in itertools.cycle(sorted(library.glob("*.py"))):
    if time.process_time() >= float(sys.argv[1]):
        break
    source = path.read_text("utf-8")
    rewritten = ast.unparse(ast.parse(source))
    list(tokenize.generate_tokens(io.StringIO(rewritten).readline))
    list(difflib.unified_diff(source.splitlines(), rewritten.splitlines()))
