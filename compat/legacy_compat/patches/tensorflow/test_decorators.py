"""The decorators of `test_util`, and the sessions of `tf.test.TestCase`, take 1.15's arguments and defaults."""

import functools
import inspect
import os
from collections.abc import Callable
from typing import Any
from unittest import mock

from tensorflow.python.util import tf_decorator

from legacy_compat import hooks


def _in_both_modes(todays: Any) -> Callable[..., Any]:
    def run_in_graph_and_eager_modes(
        func: Any = None,
        config: Any = None,
        use_gpu: bool = True,
        reset_test: bool = True,
        assert_no_eager_garbage: bool = False,
    ) -> Any:
        """Runs a test in a graph and then eagerly. With `reset_test`, tearDown and setUp run in between."""
        both = todays(config=config, use_gpu=use_gpu, assert_no_eager_garbage=assert_no_eager_garbage)

        def decorate(test: Any) -> Any:
            twice = both(test)

            def without_reset(self: Any, *args: Any, **kwargs: Any) -> None:
                with mock.patch.multiple(self, setUp=mock.DEFAULT, tearDown=mock.DEFAULT):
                    twice(self, *args, **kwargs)

            return twice if reset_test else tf_decorator.make_decorator(test, without_reset)

        return decorate if func is None else decorate(func)

    return run_in_graph_and_eager_modes


def _also_without_parentheses(todays: Any) -> Callable[..., Any]:
    @functools.wraps(todays)
    def decorator(*args: Any, **kwargs: Any) -> Any:
        return todays()(*args) if args and callable(args[0]) else todays(*args, **kwargs)

    return decorator


def _use_deterministic_cudnn(func: Any) -> Any:
    return mock.patch.dict(os.environ, TF_CUDNN_DETERMINISTIC="true")(func)


def _on_the_cpu_by_default(method: Any) -> None:
    function = inspect.unwrap(method)
    names = list(inspect.signature(function).parameters)[1:]
    function.__defaults__ = tuple(False if n == "use_gpu" else d for n, d in zip(names, function.__defaults__))


def _restore(test_util: Any) -> None:
    test_util.run_in_graph_and_eager_modes = _in_both_modes(test_util.run_in_graph_and_eager_modes)
    leak_check = test_util.assert_no_new_pyobjects_executing_eagerly
    test_util.assert_no_new_pyobjects_executing_eagerly = _also_without_parentheses(leak_check)
    test_util.use_deterministic_cudnn = _use_deterministic_cudnn
    for name in "session", "cached_session", "test_session":
        _on_the_cpu_by_default(getattr(test_util.TensorFlowTestCase, name))


def apply() -> None:
    hooks.after_import("tensorflow.python.framework.test_util", _restore)
