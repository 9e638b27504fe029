"""Clusters: who this task is, where variables live, and how tasks start and end. Nothing here is public API."""
