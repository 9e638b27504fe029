"""Reads what model folders hold, and renders it as a page."""
