"""Optimizers that run outside the graph, such as SciPy's L-BFGS-B. They see all variables as one vector."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf


def _flat(tensors: Any) -> tf.Tensor:
    return tf.concat([tf.reshape(tensor, [-1]) for tensor in tensors], 0)


class ExternalOptimizerInterface:
    """A subclass defines `_minimize`. `equalities` are held at zero, and `inequalities` at zero or above."""

    def __init__(
        self,
        loss: tf.Tensor,
        var_list: Any = None,
        equalities: Any = None,
        inequalities: Any = None,
        var_to_bounds: Any = None,
        **optimizer_kwargs: Any,
    ) -> None:
        self._vars = tf.trainable_variables() if var_list is None else list(var_list)
        self.optimizer_kwargs = optimizer_kwargs
        self._loss = self._with_gradient(loss)
        self._constraints = [list(map(self._with_gradient, group or ())) for group in (equalities, inequalities)]
        self._packed_var = _flat(self._vars)
        self._inputs = [tf.placeholder(var.dtype.base_dtype, var.shape) for var in self._vars]
        self._store = tf.group([var.assign(value) for var, value in zip(self._vars, self._inputs)])
        self._packed_bounds = None
        if var_to_bounds is not None:
            limits = [(var_to_bounds.get(var, (-np.inf, np.inf)), var.shape.as_list()) for var in self._vars]
            sides = [[x for pair, shape in limits for x in np.broadcast_to(pair[side], shape).flat] for side in (0, 1)]
            self._packed_bounds = list(zip(*sides))

    def _with_gradient(self, value: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return value, _flat(tf.gradients(value, self._vars, unconnected_gradients="zero"))

    def minimize(
        self,
        session: tf.Session | None = None,
        feed_dict: Any = None,
        fetches: Any = None,
        step_callback: Callable[[np.ndarray], None] | None = None,
        loss_callback: Callable[..., None] | None = None,
        **run_kwargs: Any,
    ) -> None:
        """Optimises now, and leaves the result in the variables. `loss_callback` gets `fetches` at each evaluation."""
        run = (session or tf.get_default_session()).run

        def store(vector: np.ndarray, **options: Any) -> None:
            pieces = np.split(vector, np.cumsum([var.shape.num_elements() for var in self._vars])[:-1])
            run(self._store, {x: piece.reshape(x.shape.as_list()) for x, piece in zip(self._inputs, pieces)}, **options)

        def evaluating(tensors: Any, callback: Any = None) -> Callable[[np.ndarray], Any]:
            def evaluate(vector: np.ndarray) -> Any:
                store(vector)
                values, extras = run((tensors, (fetches or []) if callback else []), feed_dict)
                if callback:
                    callback(*extras)
                return values

            return evaluate

        equal, unequal = (
            [[evaluating(pair[part]) for pair in group] for part in (0, 1)] for group in self._constraints
        )
        best = self._minimize(
            initial_val=run(self._packed_var),
            loss_grad_func=evaluating(self._loss, loss_callback),
            equality_funcs=equal[0],
            equality_grad_funcs=equal[1],
            inequality_funcs=unequal[0],
            inequality_grad_funcs=unequal[1],
            packed_bounds=self._packed_bounds,
            step_callback=step_callback or (lambda vector: None),
            optimizer_kwargs=self.optimizer_kwargs,
        )
        store(best, **run_kwargs)

    def _minimize(self, **problem: Any) -> np.ndarray:
        raise NotImplementedError("Subclass ExternalOptimizerInterface and define _minimize.")


class ScipyOptimizerInterface(ExternalOptimizerInterface):
    """Minimises with `scipy.optimize.minimize`, which gets the extra keywords. The default method is L-BFGS-B."""

    def _minimize(self, **problem: Any) -> np.ndarray:
        try:
            from scipy import optimize
        except ImportError:
            raise ImportError("ScipyOptimizerInterface needs SciPy. Run: pip install scipy") from None

        ours = {
            "jac": True,
            "bounds": problem["packed_bounds"],
            "callback": problem["step_callback"],
            "constraints": [
                {"type": kind, "fun": value, "jac": lambda x, gradient=gradient: np.float64(gradient(x))}
                for kind, name in (("eq", "equality"), ("ineq", "inequality"))
                for value, gradient in zip(problem[f"{name}_funcs"], problem[f"{name}_grad_funcs"])
            ],
        }
        theirs = {"method": "L-BFGS-B", **problem["optimizer_kwargs"]}
        if ours.keys() & theirs.keys():
            raise ValueError(f"{sorted(ours.keys() & theirs.keys())} are set here. For bounds, use var_to_bounds.")
        objective = lambda vector: tuple(map(np.float64, problem["loss_grad_func"](vector)))
        result = optimize.minimize(objective, np.float64(problem["initial_val"]), **ours, **theirs)
        tf.logging.info("SciPy ended with the loss %f: %s", result.fun, result.message)
        return result.x
