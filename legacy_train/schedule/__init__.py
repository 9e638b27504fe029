"""The classic loop: train for some epochs, evaluate, and again."""

from legacy_train.schedule.cycles import Cycle, epoch_cycles
from legacy_train.schedule.run import run_schedule

__all__ = ["Cycle", "epoch_cycles", "run_schedule"]
