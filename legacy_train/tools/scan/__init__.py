"""Reads a project without running it, and says what will work. `scanning.scan` is the way in."""
