"""The attention mechanisms again, as Keras layers.

A layer is called once with its memory and `setup_memory=True`, which the constructor does if it has a memory. After
that it is called with `[query, state]`.
"""

import math
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_compat.contrib.seq2seq import attention

_PROBABILITIES = {"softmax": tf.nn.softmax, "hardmax": attention.hardmax}
_PROJECTIONS = ("query_layer", "memory_layer")


def _as_tensor(value: Any) -> Any:
    return tf.constant(value) if isinstance(value, (list, tuple, np.ndarray)) else value


class AttentionLayer(attention.AttentionMechanism, tf.keras.layers.Layer):
    """A subclass has `_score(query)`. Its `settings` become attributes, and go into the layer's config."""

    _projects_query = False
    alignments_size = property(lambda self: self._alignments_size)
    state_size = property(lambda self: self._alignments_size)

    def __init__(self, units: int, memory: Any, lengths: Any, settings: dict[str, Any], **kwargs: Any) -> None:
        given = {name: kwargs.pop(name, None) for name in _PROJECTIONS}
        super().__init__(**kwargs)
        self.units = units
        self._setting_names = ("units", *settings)
        self.__dict__.update(settings)
        for name, layer in given.items():
            if layer is None and (self._projects_query or name == "memory_layer"):
                layer = tf.keras.layers.Dense(units, name=name, use_bias=False, dtype=self.dtype or "float32")
            setattr(self, name, layer)
        self.supports_masking = True
        self.keys = self.values = self.batch_size = self._memory_output = None
        self._has_own_weights = False
        if memory is not None:
            self(memory if lengths is None else [memory, _as_tensor(lengths)], setup_memory=True)

    def __call__(self, inputs: Any, **kwargs: Any) -> Any:
        if kwargs.get("setup_memory"):
            self._memory_output = super().__call__(inputs, **kwargs)
            self.built = False  # the query's projection is yet to be built
            return self._memory_output
        if self._memory_output is None:
            raise ValueError(f"{self.name} has no memory. First call it with one, and with setup_memory=True.")
        # As a third input, the memory becomes part of a functional model.
        return super().__call__([*inputs[:2], self._memory_output], **kwargs)

    def build(self, input_shape: Any) -> None:
        is_first = not self.memory_layer.built
        layer = self.memory_layer if is_first else self.query_layer
        if layer is not None and not layer.built:
            are_several = isinstance(input_shape[0], (list, tuple, tf.TensorShape))
            layer.build(input_shape[0] if are_several else input_shape)
        if not self._has_own_weights:
            self._add_own_weights()
            self._has_own_weights = True
        self.built = True

    def _add_own_weights(self) -> None:
        raise NotImplementedError

    def _add_score_bias(self) -> None:
        """Only monotonic attention has one."""

    def _add_constant(self, name: str, value: float, shape: tuple[int, ...] = ()) -> Any:
        return self.add_weight(name, shape, initializer=tf.keras.initializers.Constant(value))

    def call(self, inputs: Any, mask: Any = None, setup_memory: bool = False, **kwargs: Any) -> Any:
        if setup_memory:
            memory, *lengths = inputs if isinstance(inputs, (list, tuple)) else [inputs]
            self.setup_memory(memory, lengths[0] if lengths else None, tf.nest.flatten(mask)[0])
            return self.values
        score = attention.mask_score(self._score(inputs[0]), memory_mask=self._mask, score_mask_value=-np.inf)
        alignments = self._alignments(score, inputs[1])
        return alignments, alignments

    def setup_memory(self, memory: Any, memory_sequence_length: Any = None, memory_mask: Any = None) -> None:
        """Masks the memory, and projects it to the keys."""
        if memory_sequence_length is not None and memory_mask is not None:
            raise ValueError("Give memory_sequence_length or a memory with a mask, not both.")
        self._mask = memory_mask  # Lengths zero the memory's padding, but 1.15 still let it be attended to.
        self.values = attention.prepare_memory(memory, memory_sequence_length, memory_mask)
        self.keys = self.memory_layer(self.values)
        self.batch_size = attention.known_or_dynamic(self.keys, 0)
        self._alignments_size = attention.known_or_dynamic(self.keys, 1)

    def compute_mask(self, inputs: Any, mask: Any = None) -> None:
        return None

    def initial_alignments(self, batch_size: Any, dtype: tf.DType) -> tf.Tensor:
        return tf.zeros([batch_size, self._alignments_size], dtype)

    def initial_state(self, batch_size: Any, dtype: tf.DType) -> tf.Tensor:
        return self.initial_alignments(batch_size, dtype)

    def _alignments(self, score: tf.Tensor, state: tf.Tensor) -> tf.Tensor:
        return _PROBABILITIES[self.probability_fn](score)

    def get_config(self) -> dict[str, Any]:
        config = {name: getattr(self, name) for name in self._setting_names}
        if "kernel_initializer" in config:
            config["kernel_initializer"] = tf.keras.initializers.serialize(config["kernel_initializer"])
        for name in _PROJECTIONS:
            if getattr(self, name) is not None:
                config[name] = tf.keras.layers.serialize(getattr(self, name))
        return {**super().get_config(), **config, "memory": None}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        stored = {name: config[name] for name in _PROJECTIONS if name in config}
        layers = {name: tf.keras.layers.deserialize(layer, custom_objects) for name, layer in stored.items()}
        return cls(**{**config, **layers})


class _Multiplicative(AttentionLayer):
    def _add_own_weights(self) -> None:
        self.scale_weight = self._add_constant("attention_g", 1.0) if self.scale else None
        self._add_score_bias()

    def _score(self, query: tf.Tensor) -> tf.Tensor:
        return attention.luong_score(query, self.keys, self.scale_weight)


class _Additive(AttentionLayer):
    _projects_query = True

    def _add_own_weights(self) -> None:
        self.attention_v = self.add_weight("attention_v", [self.units], initializer=self.kernel_initializer)
        self._add_score_bias()
        self.attention_g = self._add_constant("attention_g", math.sqrt(1 / self.units)) if self.normalize else None
        self.attention_b = self._add_constant("attention_b", 0.0, (self.units,)) if self.normalize else None

    def _score(self, query: tf.Tensor) -> tf.Tensor:
        weights = self.attention_v, self.attention_g, self.attention_b
        return attention.bahdanau_score(self.query_layer(query), self.keys, *weights)


class _Monotonic(AttentionLayer):
    def _add_score_bias(self) -> None:
        self.attention_score_bias = self._add_constant("attention_score_bias", self.score_bias_init)

    def initial_alignments(self, batch_size: Any, dtype: tf.DType) -> tf.Tensor:
        return tf.one_hot(tf.zeros([batch_size], tf.int32), self._alignments_size, dtype=dtype)

    def _alignments(self, score: tf.Tensor, state: tf.Tensor) -> tf.Tensor:
        biased = score + self.attention_score_bias
        return attention.monotonic_probability(biased, state, self.sigmoid_noise, self.mode, self.sigmoid_noise_seed)


def _known_probability(name: str) -> str:
    if name not in _PROBABILITIES:
        raise ValueError(f"probability_fn must be 'softmax' or 'hardmax', not {name!r}.")
    return name


class LuongAttentionV2(_Multiplicative):
    """Multiplicative attention (Luong et al., 2015)."""

    def __init__(
        self,
        units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        scale: bool = False,
        probability_fn: str = "softmax",
        dtype: Any = None,
        name: str = "LuongAttention",
        **kwargs: Any,
    ) -> None:
        settings = {"scale": scale, "probability_fn": _known_probability(probability_fn)}
        super().__init__(units, memory, memory_sequence_length, settings, dtype=dtype, name=name, **kwargs)


class BahdanauAttentionV2(_Additive):
    """Additive attention (Bahdanau et al., 2015), with weight normalisation if `normalize`."""

    def __init__(
        self,
        units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        normalize: bool = False,
        probability_fn: str = "softmax",
        kernel_initializer: Any = "glorot_uniform",
        dtype: Any = None,
        name: str = "BahdanauAttention",
        **kwargs: Any,
    ) -> None:
        settings = {
            "normalize": normalize,
            "probability_fn": _known_probability(probability_fn),
            "kernel_initializer": tf.keras.initializers.get(kernel_initializer),
        }
        super().__init__(units, memory, memory_sequence_length, settings, dtype=dtype, name=name, **kwargs)


class LuongMonotonicAttentionV2(_Monotonic, _Multiplicative):
    """Monotonic attention with multiplicative scores."""

    def __init__(
        self,
        units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        scale: bool = False,
        sigmoid_noise: float = 0.0,
        sigmoid_noise_seed: int | None = None,
        score_bias_init: float = 0.0,
        mode: str = "parallel",
        dtype: Any = None,
        name: str = "LuongMonotonicAttention",
        **kwargs: Any,
    ) -> None:
        settings = {
            "scale": scale,
            "sigmoid_noise": sigmoid_noise,
            "sigmoid_noise_seed": sigmoid_noise_seed,
            "score_bias_init": score_bias_init,
            "mode": mode,
        }
        super().__init__(units, memory, memory_sequence_length, settings, dtype=dtype, name=name, **kwargs)


class BahdanauMonotonicAttentionV2(_Monotonic, _Additive):
    """Monotonic attention with additive scores."""

    def __init__(
        self,
        units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        normalize: bool = False,
        sigmoid_noise: float = 0.0,
        sigmoid_noise_seed: int | None = None,
        score_bias_init: float = 0.0,
        mode: str = "parallel",
        kernel_initializer: Any = "glorot_uniform",
        dtype: Any = None,
        name: str = "BahdanauMonotonicAttention",
        **kwargs: Any,
    ) -> None:
        settings = {
            "normalize": normalize,
            "sigmoid_noise": sigmoid_noise,
            "sigmoid_noise_seed": sigmoid_noise_seed,
            "score_bias_init": score_bias_init,
            "mode": mode,
            "kernel_initializer": tf.keras.initializers.get(kernel_initializer),
        }
        super().__init__(units, memory, memory_sequence_length, settings, dtype=dtype, name=name, **kwargs)
