"""Finds variables that training has made NaN or infinite."""

from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_train import _guards
from legacy_train.runtime.graph_walk import ancestors, op_of

# Larger variables are first reduced on their device, rather than copied out.
_MOST_FETCHED_ELEMENTS = 2**16
_MOST_NAMED = 5


class NanLossDuringTrainingError(tf.train.NanLossDuringTrainingError):
    """TensorFlow's error, with a message that says where training diverged."""

    def __str__(self) -> str:
        return str(self.args[0])


def _first_copy(variable: Any) -> Any:
    return variable.values[0] if hasattr(variable, "values") and hasattr(variable, "distribute_strategy") else variable


def _is_read(variable: Any, ops: set[tf.Operation]) -> bool:
    return _first_copy(variable).op in ops


class FiniteCheck:
    """Watches what training depends on: the trainable variables, and the others that the loss is computed from.

    Make it before the graph is finalised. What is not finite from the start, such as a mask, is let be.
    """

    def __init__(self, loss: tf.Tensor) -> None:
        trainable = {id(variable) for variable in tf.trainable_variables()}
        behind_loss = ancestors([op_of(loss)], through_control_inputs=False)
        floating = [
            variable
            for variable in (tf.global_variables() if _guards.is_on("nan") else ())
            if isinstance(variable, tf.compat.v2.Variable) and variable.dtype.is_floating
            if id(variable) in trainable or _is_read(variable, behind_loss)
        ]
        self._is_trainable = [id(variable) in trainable for variable in floating]
        self._variables = [_first_copy(variable) for variable in floating]
        with tf.name_scope("finite_check"):
            self._probes = [self._probe(variable) for variable in self._variables]
        self._exempt: set[int] = set()

    @staticmethod
    def _probe(variable: tf.Variable) -> Any:
        size = variable.shape.num_elements()
        if size is not None and size <= _MOST_FETCHED_ELEMENTS:
            return variable
        with tf.colocate_with(variable):
            return tf.nn.l2_loss(variable)

    def accept_current(self, session: tf.Session) -> None:
        self._exempt = set(self._spoilt(session))

    def spoilt(self, session: tf.Session) -> list[str]:
        return [self._variables[index].op.name for index in self._spoilt(session) if index not in self._exempt]

    def require(self, session: tf.Session, step: int) -> None:
        if spoilt := self.spoilt(session):
            raise divergence("NaN or infinite variables", step, spoilt)

    def _spoilt(self, session: tf.Session) -> list[int]:
        found = []
        for index, probed in enumerate(session.run(self._probes) if self._probes else ()):
            if not np.isfinite(probed).all():
                # The sum of squares may merely have overflowed.
                value = session.run(self._variables[index])
                if np.isnan(value).any() or (self._is_trainable[index] and np.isinf(value).any()):
                    found.append(index)
        return found


def divergence(what: str, step: int, spoilt: list[str]) -> NanLossDuringTrainingError:
    more = f" and {len(spoilt) - _MOST_NAMED} more" if len(spoilt) > _MOST_NAMED else ""
    names = f"Not finite: {', '.join(spoilt[:_MOST_NAMED])}{more}." if spoilt else "The variables are still finite."
    return NanLossDuringTrainingError(
        f"{what} at step {step}. {names} This step was not saved. "
        "Check the input for NaN, lower the learning rate, or clip the gradients."
    )
