"""Heads turn logits into predictions, a loss and metrics.

A task (`binary`, `multi_class`, `multi_label`, `regression`) holds the mathematics. `v1` and `v2` give a task the
interface of each family.
"""
