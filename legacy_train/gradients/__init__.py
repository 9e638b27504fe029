"""Transforms of gradient and variable pairs."""
