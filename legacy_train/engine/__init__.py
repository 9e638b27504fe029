"""Trains, evaluates, predicts and exports a `Model`. It knows nothing of the `Estimator` class."""
