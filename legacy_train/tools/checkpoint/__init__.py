"""Reads, compares, renames and verifies checkpoints."""
