"""The parts of `legacy-train compare`."""
