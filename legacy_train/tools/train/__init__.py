"""Turns the flags of `legacy-train train` into an Estimator and a schedule."""
