"""Rewrites a graph so that it trains, or runs, with the rounding of integer inference."""
