"""Repeats a `Session.run` without working out its fetches and feeds again."""
