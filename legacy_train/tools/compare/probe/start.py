"""Loads the probe under a name of its own, so that none of its files can hide one of the user's modules."""

import importlib
import importlib.util
import os
import sys
from typing import Any

if __name__ == "__main__":
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != here]
    spec: Any = importlib.util.spec_from_file_location("_legacy_train_probe", os.path.join(here, "__init__.py"))
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    importlib.import_module(spec.name + ".running").main(sys.argv[1])
