"""Sessions, the step loop, checkpoints and signals. Nothing here is public API."""
