"""Runs a project's own files as Python 2 or 3.6 would. They are converted in memory, as they are imported."""
