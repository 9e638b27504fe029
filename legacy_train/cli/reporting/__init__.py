"""The parts of `legacy-train report`."""
