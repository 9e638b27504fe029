"""driver.py PROGRAM OUTPUT [CASE...]: runs a program's cases and writes what they return as JSON.

A program defines functions named `case_*`, or a dict `CASES` of functions, or both. The same file runs on the old
release (to record) and under `legacy-train run` (to test), so it must be valid Python 3.7.
"""

import contextlib
import json
import math
import os
import runpy
import sys
import traceback

import numpy as np
import tensorflow.compat.v1 as v1


def jsonable(value):
    if hasattr(value, "tolist"):
        return jsonable(value.tolist())
    if hasattr(value, "items"):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, (set, frozenset)):
        return sorted(map(jsonable, value))
    if isinstance(value, (list, tuple)):
        return list(map(jsonable, value))
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    if isinstance(value, float):
        return float(format(value, ".6g")) if math.isfinite(value) else repr(value)
    json.dumps(value)
    return value


def run(program, chosen):
    names = runpy.run_path(program)
    cases = {name[len("case_") :]: value for name, value in names.items() if name.startswith("case_")}
    cases.update(names.get("CASES", {}))
    graph_mode = os.path.basename(program).startswith("tf1_") and not names.get("IS_EAGER")
    results, failures = {}, {}
    for name in chosen or cases:
        np.random.seed(0)
        try:
            with v1.Graph().as_default() if graph_mode else contextlib.nullcontext():
                results[name] = jsonable(cases[name]())
        except Exception:
            failures[name] = traceback.format_exc()
    return {"results": results, "failures": failures}


@contextlib.contextmanager
def noting_names():
    path = os.path.join(os.path.dirname(os.path.dirname(__file__)), "name_recorder.py")
    recorder = runpy.run_path(path, run_name="name_recorder")
    recorder["start"]()
    yield
    recorder["finish"]()


if __name__ == "__main__":
    with noting_names() if "TESTS_SERVED_NAMES" in os.environ else contextlib.nullcontext():
        outcome = run(sys.argv[1], sys.argv[3:])
    with open(sys.argv[2], "w") as file:
        json.dump(outcome, file)
