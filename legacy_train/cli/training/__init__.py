"""The parts of `legacy-train train`."""
