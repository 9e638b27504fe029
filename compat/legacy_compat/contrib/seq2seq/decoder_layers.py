"""The decoders again, as Keras layers whose call decodes. They came in 1.14, and went on to TensorFlow Addons."""

from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.layers import Layer

from legacy_compat.contrib.rnn.linear import check_cell
from legacy_compat.contrib.seq2seq import decoder, helpers
from legacy_compat.contrib.seq2seq.beam_search import BeamSearchDecoder
from legacy_compat.contrib.seq2seq.samplers import Sampler


class _Started(decoder.Decoder):
    """A layer with the arguments of its `initialize`, as `dynamic_decode` runs one."""

    batch_size = property(lambda self: self._layer.batch_size)
    output_size = property(lambda self: self._layer.output_size)
    output_dtype = property(lambda self: self._layer.output_dtype)
    tracks_own_finished = property(lambda self: self._layer.tracks_own_finished)

    def __init__(self, layer: Any, inputs: Any, arguments: dict[str, Any]) -> None:
        self._layer = layer
        self._start = lambda: layer.initialize(inputs, **arguments)

    def initialize(self, name: str | None = None) -> tuple[Any, Any, Any]:
        return self._start()

    def step(self, time: Any, inputs: Any, state: Any, name: str | None = None) -> tuple[Any, Any, Any, Any]:
        return self._layer.step(time, inputs, state)

    def finalize(self, outputs: Any, final_state: Any, sequence_lengths: Any) -> tuple[Any, Any]:
        return self._layer.finalize(outputs, final_state, sequence_lengths)


class BaseDecoder(Layer):
    """A subclass overrides the members of a `Decoder`, or sets `_decoder` in `initialize` to one that has them."""

    _decoder: Any = None
    tracks_own_finished = False
    batch_size = property(lambda self: self._decoder.batch_size)
    output_size = property(lambda self: self._decoder.output_size)
    output_dtype = property(lambda self: self._decoder.output_dtype)

    def __init__(
        self,
        output_time_major: bool = False,
        impute_finished: bool = False,
        maximum_iterations: Any = None,
        parallel_iterations: int = 32,
        swap_memory: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.output_time_major = output_time_major
        self.impute_finished = impute_finished
        self.maximum_iterations = maximum_iterations
        self.parallel_iterations = parallel_iterations
        self.swap_memory = swap_memory

    def call(self, inputs: Any, initial_state: Any = None, **kwargs: Any) -> tuple[Any, Any, tf.Tensor]:
        kwargs.pop("training", None)  # Keras adds it to any call that takes keywords.
        started = _Started(self, inputs, {"initial_state": initial_state, **kwargs})
        loop = self.maximum_iterations, self.parallel_iterations, self.swap_memory
        return decoder.dynamic_decode(started, self.output_time_major, self.impute_finished, *loop)

    def step(self, time: Any, inputs: Any, state: Any) -> tuple[Any, Any, Any, Any]:
        return self._decoder.step(time, inputs, state)

    def finalize(self, outputs: Any, final_state: Any, sequence_lengths: Any) -> tuple[Any, Any]:
        if self._decoder is None:
            raise NotImplementedError
        return self._decoder.finalize(outputs, final_state, sequence_lengths)


class _SamplerAsHelper(helpers.Helper):
    batch_size = property(lambda self: self._sampler.batch_size)
    sample_ids_shape = property(lambda self: self._sampler.sample_ids_shape)
    sample_ids_dtype = property(lambda self: self._sampler.sample_ids_dtype)

    def __init__(self, sampler: Sampler, inputs: Any, arguments: dict[str, Any]) -> None:
        self._sampler = sampler
        self._start = lambda: sampler.initialize(inputs, **arguments)

    def initialize(self, name: str | None = None) -> tuple[Any, Any]:
        return self._start()

    def sample(self, time: Any, outputs: Any, state: Any, name: str | None = None) -> Any:
        return self._sampler.sample(time, outputs, state)

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: str | None = None) -> Any:
        return self._sampler.next_inputs(time, outputs, state, sample_ids)


class BasicDecoderV2(BaseDecoder):
    def __init__(self, cell: Any, sampler: Sampler, output_layer: Any = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        check_cell(cell)
        decoder.check_output_layer(output_layer)
        if not isinstance(sampler, Sampler):
            raise TypeError(f"sampler must be a Sampler, not {type(sampler).__name__}.")
        self.cell = cell
        self.sampler = sampler
        self.output_layer = output_layer

    def initialize(self, inputs: Any, initial_state: Any = None, **kwargs: Any) -> tuple[Any, Any, Any]:
        helper = _SamplerAsHelper(self.sampler, inputs, kwargs)
        self._decoder = decoder.BasicDecoder(self.cell, helper, initial_state, self.output_layer)
        return self._decoder.initialize()

    def step(self, time: Any, inputs: Any, state: Any) -> tuple[Any, Any, Any, Any]:
        return self._decoder._unscoped_step(time, inputs, state)  # a scope would show in the variables' names


class BeamSearchDecoderV2(BaseDecoder):
    tracks_own_finished = True

    def __init__(
        self,
        cell: Any,
        beam_width: int,
        embedding_fn: Any = None,
        output_layer: Any = None,
        length_penalty_weight: Any = 0.0,
        coverage_penalty_weight: Any = 0.0,
        reorder_tensor_arrays: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._cell = cell
        self._embedding_fn = embedding_fn
        self._search = beam_width, output_layer, length_penalty_weight, coverage_penalty_weight, reorder_tensor_arrays

    def initialize(self, embedding: Any, start_tokens: Any, end_token: Any, initial_state: Any) -> tuple[Any, Any, Any]:
        embedding = self._embedding_fn or embedding
        self._decoder = BeamSearchDecoder(self._cell, embedding, start_tokens, end_token, initial_state, *self._search)
        return self._decoder.initialize()
