"""How fast a model runs and why, and a record of it."""

from legacy_train.lazy import exports as _exports

__getattr__, __dir__, __all__ = _exports(
    __name__,
    {
        "benchmark_model": ".benchmark:",
        "Benchmark": ".benchmark:",
        "profile_model": ".profile:",
        "Profile": ".profile:",
        "OpCost": ".profile:",
        "BenchmarkLogger": ".logger:",
        "TimeHistory": ".time_history:",
        "Interval": ".time_history:",
    },
)
