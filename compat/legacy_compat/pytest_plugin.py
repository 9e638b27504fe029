"""Runs an old test suite: `pytest --legacy-tf=1`, or `legacy_tf = 1` in pytest's settings. Otherwise it is off."""

from collections.abc import Iterator
from typing import Any

import pytest

import legacy_compat

_HELP = "serve TensorFlow 1.15's names (1) or 2.15's (2), from before any conftest.py loads"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("legacy-train").addoption("--legacy-tf", choices=("1", "2", "off"), help=_HELP)
    parser.addini("legacy_tf", _HELP, default="off")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    mode = early_config.known_args_namespace.legacy_tf or str(early_config.getini("legacy_tf"))
    if mode not in ("1", "2", "off"):
        raise pytest.UsageError(f"The setting legacy_tf must be 1, 2 or off, not {mode!r}.")
    if mode != "off":
        try:
            legacy_compat.install(tf=int(mode))
        except (RuntimeError, ImportError) as error:
            raise pytest.UsageError(str(error)) from None


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "tf_graph: run the test in a fresh default graph and session")


def pytest_report_header() -> str | None:
    mode = legacy_compat.installed_mode()
    return f"legacy-train: --legacy-tf={mode}" if mode else None


def pytest_collection_modifyitems(items: list[Any]) -> None:
    for item in items:
        if item.get_closest_marker("tf_graph") and "tf_session" not in getattr(item, "fixturenames", ["tf_session"]):
            item.fixturenames = ["tf_session", *item.fixturenames]


@pytest.fixture
def tf_graph() -> Iterator[Any]:
    """A fresh graph, which is the default one during the test."""
    import tensorflow.compat.v1 as tf

    with tf.Graph().as_default() as graph:
        yield graph


@pytest.fixture
def tf_session(tf_graph: Any) -> Iterator[Any]:
    """A session on `tf_graph`, which is the default one during the test."""
    import tensorflow.compat.v1 as tf

    with tf.Session(graph=tf_graph) as session:
        yield session
