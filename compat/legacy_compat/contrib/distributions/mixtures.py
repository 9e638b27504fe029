"""Mixtures: a categorical draw picks the component."""

from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.ops.distributions import util

from legacy_compat.contrib.distributions.base import NOT_REPARAMETERIZED
from legacy_compat.contrib.distributions.transformed import Derived, event_rank


class _Mixed(Derived):
    """`_of_components` gives a statistic of all components, on an axis between the batch and the event."""

    _chooser: Any

    def _batch_shape(self) -> tf.TensorShape:
        return self._chooser.batch_shape

    def _batch_shape_tensor(self) -> tf.Tensor:
        return self._chooser.batch_shape_tensor()

    def _weighted(self, weights: tf.Tensor, values: tf.Tensor, event_axes: int) -> tf.Tensor:
        return tf.reduce_sum(weights[(..., *[None] * event_axes)] * values, -1 - event_axes)

    def _pick(self, choices: tf.Tensor, draws: tf.Tensor) -> tf.Tensor:
        chosen = tf.one_hot(choices, tf.shape(self._chooser.logits)[-1], dtype=draws.dtype)
        return self._weighted(chosen, draws, event_rank(self))

    def _mixed_logarithm(self, logarithms: tf.Tensor) -> tf.Tensor:
        return tf.reduce_logsumexp(logarithms + tf.nn.log_softmax(self._chooser.logits), -1)

    def _mean(self) -> tf.Tensor:
        return self._weighted(self._chooser.probs, self._of_components("mean"), event_rank(self))

    def _gaps(self) -> tf.Tensor:
        return self._of_components("mean") - tf.expand_dims(self._mean(), -1 - event_rank(self))

    def _variance(self) -> tf.Tensor:
        around_the_mean = self._of_components("variance") + tf.square(self._gaps())
        return self._weighted(self._chooser.probs, around_the_mean, event_rank(self))


class Mixture(_Mixed):
    """A mixture of a list of distributions. Every one is sampled, so the graph is always static."""

    def __init__(
        self,
        cat: Any,
        components: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        use_static_graph: bool = False,
        name: str = "Mixture",
    ) -> None:
        arguments = dict(locals())
        if not isinstance(cat, tf.distributions.Categorical):
            raise TypeError(f"cat must be a Categorical, not {type(cat).__name__}.")
        if not components or not cat.logits.shape[-1:].is_compatible_with([len(components)]):
            raise ValueError(f"cat has the shape {cat.logits.shape}, but there are {len(components)} components.")
        for component in components:
            if not isinstance(component, tf.distributions.Distribution) or component.dtype != components[0].dtype:
                raise TypeError("The components must be distributions of one dtype.")
            component.batch_shape.assert_is_compatible_with(cat.batch_shape)
            component.event_shape.assert_is_compatible_with(components[0].event_shape)
        self._derive(arguments, components[0], NOT_REPARAMETERIZED)
        self.cat = self._chooser = cat
        self.components = list(components)
        self.num_components = len(components)

    def _of_components(self, statistic: str) -> tf.Tensor:
        return tf.stack([getattr(component, statistic)() for component in self.components], -1 - event_rank(self))

    def _sample_n(self, n: Any, seed: int | None = None) -> tf.Tensor:
        choices = self.cat.sample(n, seed)
        draws = []
        for component in self.components:
            seed = util.gen_new_seed(seed, "mixture")
            draws.append(component.sample(n, seed))
        return self._pick(choices, tf.stack(draws, -1 - event_rank(self)))

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        return self._mixed_logarithm(tf.stack([component.log_prob(value) for component in self.components], -1))

    def _log_cdf(self, value: tf.Tensor) -> tf.Tensor:
        return self._mixed_logarithm(tf.stack([component.log_cdf(value) for component in self.components], -1))

    def entropy_lower_bound(self, name: str = "entropy_lower_bound") -> tf.Tensor:
        """The weighted mean of the components' entropies."""
        with self._name_scope(name):
            return self._weighted(self.cat.probs, tf.stack([one.entropy() for one in self.components], -1), 0)


class MixtureSameFamily(_Mixed):
    """A mixture over the last batch axis of one distribution."""

    def __init__(
        self,
        mixture_distribution: Any,
        components_distribution: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MixtureSameFamily",
    ) -> None:
        self._derive(dict(locals()), components_distribution, NOT_REPARAMETERIZED)
        self.mixture_distribution = self._chooser = mixture_distribution
        self.components_distribution = components_distribution
        count = components_distribution.batch_shape.with_rank_at_least(1)[-1:]
        count.assert_is_compatible_with(mixture_distribution.logits.shape[-1:])

    def _batch_shape(self) -> tf.TensorShape:
        return self.distribution.batch_shape[:-1]

    def _batch_shape_tensor(self) -> tf.Tensor:
        return self.distribution.batch_shape_tensor()[:-1]

    def _of_components(self, statistic: str) -> tf.Tensor:
        return getattr(self.distribution, statistic)()

    def _sample_n(self, n: Any, seed: int | None = None) -> tf.Tensor:
        # A chooser without a batch of its own chooses for each member of the components' batch.
        is_shared = self._chooser.batch_shape.rank == 0
        choices = self._chooser.sample(tf.concat([[n], self.batch_shape_tensor()], 0) if is_shared else n, seed)
        return self._pick(choices, self.distribution.sample(n, seed))

    def _log_prob(self, value: tf.Tensor) -> tf.Tensor:
        return self._mixed_logarithm(self.distribution.log_prob(tf.expand_dims(value, -1 - event_rank(self))))

    def _log_cdf(self, value: tf.Tensor) -> tf.Tensor:
        return self._mixed_logarithm(self.distribution.log_cdf(tf.expand_dims(value, -1 - event_rank(self))))

    def _covariance(self) -> tf.Tensor:
        if event_rank(self) != 1:
            raise NotImplementedError("Only a mixture of vectors has a covariance.")
        gaps = self._gaps()
        around_the_mean = self.distribution.covariance() + gaps[..., None] * gaps[..., None, :]
        return self._weighted(self._chooser.probs, around_the_mean, 2)
