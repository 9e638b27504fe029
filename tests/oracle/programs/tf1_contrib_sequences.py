"""tf.contrib's rnn, crf, seq2seq and legacy_seq2seq: values, gradients and variable names."""

from functools import partial

import numpy as np
import tensorflow as tf
from contrib_kit import const, observe, values_of
from kit import error_of, floats, integers
from tensorflow.contrib import crf, cudnn_rnn, legacy_seq2seq, rnn, seq2seq
from tensorflow.contrib.rnn.python.ops import core_rnn_cell
from tensorflow.contrib.seq2seq.python.ops import attention_wrapper

CASES = {}
LENGTHS = [4, 2]
CELLS = {
    "core": lambda: rnn.MultiRNNCell([rnn.DropoutWrapper(rnn.LSTMCell(3)), rnn.ResidualWrapper(rnn.GRUCell(3))]),
    "output_projection": lambda: rnn.OutputProjectionWrapper(rnn.GRUCell(3), 2, tf.tanh),
    "input_projection": lambda: rnn.InputProjectionWrapper(rnn.BasicLSTMCell(3), 2, tf.tanh),
    "highway": lambda: rnn.HighwayWrapper(rnn.GRUCell(3)),
    "highway_uncoupled": lambda: rnn.HighwayWrapper(rnn.GRUCell(3), False),
    "attention": lambda: rnn.AttentionCellWrapper(rnn.LSTMCell(3), 2, 4, 5),
    "attention_flat": lambda: rnn.AttentionCellWrapper(rnn.GRUCell(3), 2, input_size=2, state_is_tuple=False),
    "lstm_block": lambda: rnn.LSTMBlockCell(2),
    "lstm_block_peephole": lambda: rnn.LSTMBlockCell(2, 0.5, 0.1, True),
    "gru_block": lambda: rnn.GRUBlockCell(2),
    "gru_block_v2": lambda: rnn.GRUBlockCellV2(cell_size=2),
    "layer_norm": lambda: rnn.LayerNormBasicLSTMCell(4),
    "layer_norm_off": lambda: rnn.LayerNormBasicLSTMCell(
        2, layer_norm=False, dropout_keep_prob=0.5, dropout_prob_seed=1
    ),
    "coupled": lambda: rnn.CoupledInputForgetGateLSTMCell(3, True, num_proj=2, proj_clip=0.05, num_unit_shards=2),
    "coupled_norm": lambda: rnn.CoupledInputForgetGateLSTMCell(4, state_is_tuple=False, layer_norm=True),
    "nas": lambda: rnn.NASCell(3, 2, True),
    "ugrnn": lambda: rnn.UGRNNCell(2),
    "sru": lambda: rnn.SRUCell(2),
    "indrnn": lambda: rnn.IndRNNCell(2),
    "indygru": lambda: rnn.IndyGRUCell(2),
    "indylstm": lambda: rnn.IndyLSTMCell(2),
    "cudnn_lstm": lambda: cudnn_rnn.CudnnCompatibleLSTMCell(2),
    "cudnn_gru": lambda: cudnn_rnn.CudnnCompatibleGRUCell(2),
}


def run_cell(make):
    inputs = const("x", 2, 4, 3)
    return observe(tf.nn.dynamic_rnn(make(), inputs, LENGTHS, dtype=tf.float32, parallel_iterations=1), [inputs])


CASES.update({"cell_" + name: partial(run_cell, make) for name, make in CELLS.items()})


def case_cells_unrolled():
    steps = tf.unstack(const("x", 3, 2, 3))
    names = ("output_projection", "attention", "layer_norm", "coupled", "ugrnn", "highway", "lstm_block")
    return values_of([rnn.static_rnn(CELLS[name](), steps, dtype=tf.float32, scope=name)[0][-1] for name in names])


def case_cells_start_as_they_did():
    for name, make in CELLS.items():
        tf.nn.dynamic_rnn(make(), const("x", 2, 4, 3), dtype=tf.float32, scope=name)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        values = session.run({variable.op.name: variable for variable in tf.global_variables()})
    return {name: value.flat[0] for name, value in values.items() if np.ptp(value) == 0}


def case_compiled_wrapper():
    cell = rnn.CompiledWrapper(rnn.GRUCell(2))
    output, _ = cell(const("x", 2, 3), cell.zero_state(2, tf.float32))
    return values_of(output), output.op.get_attr("_XlaCompile")


def case_embedding_wrapper_and_linear():
    ids = tf.unstack(tf.constant(integers("ids", 5, (3, 2))))
    outputs, _ = rnn.static_rnn(rnn.EmbeddingWrapper(rnn.GRUCell(2), 5, 3), ids, dtype=tf.float32)
    return observe(core_rnn_cell._linear(outputs, 2, True))


def case_conv_lstm():
    outputs = []
    for rank, cell in enumerate((rnn.Conv1DLSTMCell, rnn.Conv2DLSTMCell, rnn.Conv3DLSTMCell), 1):
        shape = [3] * rank + [2]
        made = cell(input_shape=shape, output_channels=2, kernel_shape=[2] * rank, use_bias=rank != 2)
        outputs.append(tf.nn.dynamic_rnn(made, const("x", 2, 2, *shape), dtype=tf.float32))
    return observe(outputs)


def case_fused():
    inputs = const("x", 4, 3, 3)
    lengths = tf.constant([3, 0, 2])
    fused = rnn.LSTMBlockFusedCell(2, use_peephole=True, cell_clip=0.2)
    start = (const("c", 3, 2), const("h", 3, 2))
    backward = rnn.TimeReversedFusedRNN(rnn.LSTMBlockFusedCell(2))
    return observe(
        [
            fused(inputs, initial_state=start, sequence_length=lengths),
            fused(inputs, dtype=tf.float32),
            backward(inputs, dtype=tf.float32, sequence_length=lengths),
            rnn.FusedRNNCellAdaptor(rnn.GRUCell(2))(inputs, dtype=tf.float32, scope="static"),
            rnn.FusedRNNCellAdaptor(rnn.GRUCell(2), True)(tf.unstack(inputs), dtype=tf.float32, scope="dynamic"),
        ],
        [inputs],
    )


def case_stacked():
    cells = lambda: [rnn.GRUCell(2), rnn.LSTMCell(1)]
    inputs = const("x", 2, 4, 3)
    options = {"dtype": tf.float32, "sequence_length": LENGTHS}
    dynamic = rnn.stack_bidirectional_dynamic_rnn(cells(), cells(), inputs, **options)
    static = rnn.stack_bidirectional_rnn(cells(), cells(), tf.unstack(inputs, axis=1), scope="static", **options)
    return values_of([dynamic, static]), error_of(rnn.stack_bidirectional_rnn, cells(), [], inputs)


def run_crf(steps, lengths):
    scores, tags = const("scores", 3, steps, 4), tf.constant(integers("tags", 4, (3, steps)), tf.int32)
    lengths = tf.constant(lengths)
    likelihood, transitions = crf.crf_log_likelihood(scores, tags, lengths)
    allowed = tf.constant(floats("allowed", (3, steps, 4)) > -0.7)
    return observe(
        [
            likelihood,
            crf.crf_decode(scores, transitions, lengths),
            crf.crf_unary_score(tags, lengths, scores),
            crf.crf_binary_score(tags, lengths, transitions),
            tf.stop_gradient(crf.crf_multitag_sequence_score(scores, allowed, tf.maximum(lengths, 1), transitions)),
        ],
        [scores],
    )


CASES.update(crf=partial(run_crf, 5, [5, 0, 2]), crf_one_step=partial(run_crf, 1, [1, 0, 1]))


def case_viterbi():
    return crf.viterbi_decode(floats("scores", (5, 3)), floats("transitions", (3, 3)))


MECHANISMS = {
    "luong": partial(seq2seq.LuongAttention, scale=True),
    "luong_hard": partial(seq2seq.LuongAttention, probability_fn=seq2seq.hardmax),
    "bahdanau": seq2seq.BahdanauAttention,
    "bahdanau_normalised": partial(seq2seq.BahdanauAttention, normalize=True),
    "bahdanau_monotonic": partial(
        seq2seq.BahdanauMonotonicAttention, normalize=True, sigmoid_noise=0.5, sigmoid_noise_seed=3
    ),
    "luong_monotonic": partial(seq2seq.LuongMonotonicAttention, scale=True, mode="recursive"),
    "luong_monotonic_hard": partial(seq2seq.LuongMonotonicAttention, mode="hard"),
}


def teach(cell, helper=None, **options):
    helper = helper or seq2seq.TrainingHelper(const("targets", 2, 4, 2), LENGTHS)
    decoder = seq2seq.BasicDecoder(cell, helper, cell.zero_state(2, tf.float32), tf.layers.Dense(5, name="logits"))
    return seq2seq.dynamic_decode(decoder, **options)


def attend(mechanism):
    memory = const("memory", 2, 5, 4)
    cell = seq2seq.AttentionWrapper(rnn.LSTMCell(3), mechanism(3, memory, [5, 3]), 2, alignment_history=True)
    return observe(teach(cell, impute_finished=True, parallel_iterations=1), [memory])


CASES.update({"attention_" + name: partial(attend, mechanism) for name, mechanism in MECHANISMS.items()})


def case_several_mechanisms():
    memory = const("memory", 2, 5, 4)
    both = [seq2seq.LuongAttention(3, memory), seq2seq.BahdanauAttention(2, memory)]
    cell = seq2seq.AttentionWrapper(
        rnn.GRUCell(3), both, [2, 1], output_attention=False, initial_cell_state=const("start", 2, 3)
    )
    return observe(teach(cell, output_time_major=True, maximum_iterations=3))


def case_own_mechanism():
    class Shifted(attention_wrapper._BaseAttentionMechanism):
        def __call__(self, query, state):
            alignments = self._probability_fn(attention_wrapper._luong_score(query, self.keys, None), state)
            return alignments, state + alignments

    keys = tf.layers.Dense(3, name="keys", dtype=tf.float32)
    mechanism = Shifted(None, const("memory", 2, 5, 4), lambda a, b: tf.nn.softmax(a - b), [5, 3], keys)
    cell = seq2seq.AttentionWrapper(rnn.GRUCell(3), mechanism, attention_layer=tf.layers.Dense(2, name="mix"))
    return observe(teach(cell))


def helpers():
    table, targets = const("table", 5, 2), const("targets", 2, 4, 2)
    return {
        "greedy": lambda: seq2seq.GreedyEmbeddingHelper(table, [0, 1], 2),
        "sample": lambda: seq2seq.SampleEmbeddingHelper(table, [0, 1], 2, 0.5, seed=4),
        "scheduled_embedding": lambda: seq2seq.ScheduledEmbeddingTrainingHelper(
            targets, LENGTHS, table, 0.5, seed=1, scheduling_seed=2
        ),
        "scheduled_output": lambda: seq2seq.ScheduledOutputTrainingHelper(
            targets, LENGTHS, 0.5, seed=2, next_inputs_fn=lambda x: x[:, :2], auxiliary_inputs=const("aux", 2, 4, 1)
        ),
        "inference": lambda: seq2seq.InferenceHelper(
            lambda x: x[:, :2], [2], tf.float32, table[:2], lambda x: x[:, 0] > 0.2, tf.tanh
        ),
        "custom": lambda: seq2seq.CustomHelper(
            lambda: (tf.constant([False, False]), table[:2]),
            lambda time, outputs, state: tf.argmin(outputs, 1, output_type=tf.int32),
            lambda time, outputs, state, sample_ids: (time >= [1, 2], tf.gather(table, sample_ids), state),
        ),
    }


def run_helper(name):
    return values_of(teach(rnn.GRUCell(3), helpers()[name](), maximum_iterations=5, parallel_iterations=1))


for _name in ("greedy", "sample", "scheduled_embedding", "scheduled_output", "inference", "custom"):
    CASES["helper_" + _name] = partial(run_helper, _name)


def search(batch_is_known=True, end_token=1, **options):
    starts = tf.placeholder_with_default([0, 3], [2 if batch_is_known else None])
    memory, lengths = seq2seq.tile_batch([const("memory", 2, 5, 4) * 4, tf.constant([5, 3])], 3)
    cell = seq2seq.AttentionWrapper(rnn.LSTMCell(3), seq2seq.LuongAttention(3, memory, lengths), alignment_history=True)
    state = cell.zero_state(tf.size(starts) * 3, tf.float32)
    state = state.clone(cell_state=seq2seq.tile_batch(rnn.LSTMStateTuple(const("c", 2, 3), const("h", 2, 3)), 3))
    logits = tf.layers.Dense(6, name="logits")
    decoder = seq2seq.BeamSearchDecoder(cell, const("table", 6, 2) * 3, starts, end_token, state, 3, logits, **options)
    return values_of(seq2seq.dynamic_decode(decoder, maximum_iterations=6))


CASES.update(
    beam=search,
    beam_unordered=partial(search, False, 4, reorder_tensor_arrays=False),
    beam_penalties=partial(search, False, 2, length_penalty_weight=0.8, coverage_penalty_weight=0.3),
)
CASES.update({f"beam_ending_with_{end}": partial(search, True, end, length_penalty_weight=2.0) for end in (0, 3, 5)})


def case_gather_tree():
    ids, parents = (integers(key, top, (5, 3, 3)).astype("int32") for key, top in (("ids", 6), ("parents", 3)))
    return values_of(seq2seq.gather_tree(ids, parents, [7, 3, 0], 2))


def case_sequence_loss():
    logits, targets = const("logits", 2, 3, 4), tf.constant(integers("targets", 4, (2, 3)))
    weights = tf.constant([[1.0, 0.5, 0.0], [2.0, 0.0, 0.0]])
    modes = ["1100", "1000", "0100", "0000", "0011", "0010", "0001"]
    losses = [seq2seq.sequence_loss(logits, targets, weights, *(on == "1" for on in mode)) for mode in modes]
    return observe(losses, [logits]), error_of(seq2seq.sequence_loss, logits, targets, weights, sum_over_batch=True)


def symbols(key, steps):
    return tf.unstack(tf.constant(integers(key, 5, (steps, 2)), tf.int32))


def old_models(feed):
    source, target = symbols("source", 2), symbols("target", 3)
    dense = tf.unstack(const("x", 2, 2, 3))
    projection = const("w", 3, 5), const("b", 5)
    cell = lambda: rnn.BasicLSTMCell(3)
    return {
        "basic": lambda: legacy_seq2seq.basic_rnn_seq2seq(dense, dense, cell()),
        "tied": lambda: legacy_seq2seq.tied_rnn_seq2seq(dense, dense, cell(), lambda last, time: last * time),
        "embedding": lambda: legacy_seq2seq.embedding_rnn_seq2seq(source, target, cell(), 5, 5, 2, None, feed),
        "embedding_tied": lambda: legacy_seq2seq.embedding_tied_rnn_seq2seq(
            source, target, cell(), 5, 2, 4, None, feed
        ),
        "attention": lambda: legacy_seq2seq.embedding_attention_seq2seq(
            source, target, cell(), 5, 5, 2, 2, projection, feed, initial_state_attention=True
        ),
        "one2many": lambda: legacy_seq2seq.one2many_rnn_seq2seq(
            source, {"a": target, "b": source}, cell(), {"a": cell(), "b": cell()}, 5, {"a": 5, "b": 6}, 2, feed
        ),
    }


def run_old_model(name, feed):
    return observe(old_models(tf.placeholder_with_default(True, []) if feed == "tensor" else feed)[name]())


CASES.update(legacy_basic=partial(run_old_model, "basic", False), legacy_tied=partial(run_old_model, "tied", False))
for _name in ("embedding", "embedding_tied", "attention", "one2many"):
    for _feed in (False, True, "tensor"):
        CASES[f"legacy_{_name}_feed_{_feed}"] = partial(run_old_model, _name, _feed)


def case_legacy_buckets():
    steps, weights = symbols("steps", 4), tf.unstack(tf.abs(const("weights", 3, 2)))
    kernel, bias = tf.get_variable("kernel", [5, 3]), tf.get_variable("bias", [5])
    candidates = (tf.constant([0, 3], tf.int64), tf.ones([2, 1]), tf.ones([2]))

    def sampled(labels, logits):
        return tf.nn.sampled_softmax_loss(kernel, bias, labels[:, None], logits, 2, 5, sampled_values=candidates)

    def model(source, target):
        projection = tf.transpose(kernel), bias
        return legacy_seq2seq.embedding_attention_seq2seq(source, target, rnn.GRUCell(3), 5, 5, 2, 1, projection)

    outputs, losses = legacy_seq2seq.model_with_buckets(
        steps, steps, steps[1:], weights, [(1, 2), (3, 3)], model, sampled
    )
    plain = [tf.matmul(output, kernel, transpose_b=True) for output in outputs[1]]
    return observe(
        [
            losses,
            legacy_seq2seq.sequence_loss(plain, steps[1:], weights, False, False),
            legacy_seq2seq.sequence_loss_by_example(plain, steps[1:], weights),
        ]
    )
