"""The parts of `legacy-train scan`."""
