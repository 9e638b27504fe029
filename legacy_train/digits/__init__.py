"""The model and data that `legacy-train train` uses when it is given none. Not public API."""
