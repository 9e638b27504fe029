"""The named ways for a cluster to hold a model's variables."""

NAMES = ("single_ps", "balanced_ps", "partitioned_ps", "all_reduce", "hybrid")


def device_fn(config):
    return config.device_fn
