"""Turns what the tools return into lines for a terminal, or into JSON."""
