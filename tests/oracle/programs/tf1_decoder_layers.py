"""The samplers and the decoders that are layers, and inputs that are wider than their columns say."""

import tensorflow as tf
from contrib_kit import const, observe, values_of
from kit import fixed_session
from tensorflow.contrib.image.ops import gen_image_ops
from tensorflow.contrib.seq2seq.python.ops import (
    attention_wrapper,
    basic_decoder,
    beam_search_decoder,
    decoder,
    loss,
    sampler,
)


def cell():
    return tf.nn.rnn_cell.GRUCell(3, kernel_initializer=tf.constant_initializer(0.3))


def decoded(layer, inputs, **arguments):
    outputs, _, lengths = layer(inputs, **arguments)
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session.run([tf.nest.flatten(outputs)[0], lengths])


def case_samplers():
    steps, table, lengths = const("steps", 2, 3, 3), const("table", 3, 3), tf.constant([3, 2])
    tokens = {"start_tokens": tf.constant([0, 1]), "end_token": 2}
    never = lambda values: tf.zeros([2], tf.bool)
    custom = sampler.CustomSampler(
        lambda inputs: (never(inputs), inputs),
        lambda time, outputs, state: tf.zeros([2], tf.int32),
        lambda time, outputs, state, sample_ids: (never(outputs), outputs, state),
    )
    uses = [
        (sampler.TrainingSampler(), steps, {"sequence_length": lengths}),
        (sampler.ScheduledEmbeddingTrainingSampler(0.0), steps, {"sequence_length": lengths, "embedding": table}),
        (sampler.ScheduledOutputTrainingSampler(1.0), steps, {"sequence_length": lengths}),
        (sampler.GreedyEmbeddingSampler(), table, tokens),
        (sampler.SampleEmbeddingSampler(seed=1), table, tokens),
        (sampler.InferenceSampler(tf.sin, [3], tf.float32, never), steps[:, 0], {}),
        (custom, steps[:, 0], {}),
    ]
    results = []
    for chooser, inputs, arguments in uses:
        layer = basic_decoder.BasicDecoderV2(cell(), chooser, maximum_iterations=2)
        results.append(decoded(layer, inputs, initial_state=const("state", 2, 3), **arguments))
    return results, isinstance(custom, sampler.Sampler), isinstance(layer, decoder.BaseDecoder)


def case_beam_search():
    layer = beam_search_decoder.BeamSearchDecoderV2(cell(), 2, maximum_iterations=3)
    arguments = {
        "start_tokens": tf.constant([0]),
        "end_token": 2,
        "initial_state": tf.tile(const("state", 1, 3), [2, 1]),
    }
    return decoded(layer, const("table", 3, 3), **arguments)


ATTENTION_LAYERS = [
    (attention_wrapper.LuongAttentionV2, {"scale": True}),
    (attention_wrapper.LuongAttentionV2, {"probability_fn": "hardmax"}),
    (attention_wrapper.BahdanauAttentionV2, {"normalize": True}),
    (attention_wrapper.LuongMonotonicAttentionV2, {"scale": True, "mode": "recursive"}),
    (attention_wrapper.BahdanauMonotonicAttentionV2, {"normalize": True, "score_bias_init": 1.0}),
]


def case_attention_layers():
    results = []
    for kind, settings in ATTENTION_LAYERS:
        with tf.Graph().as_default():
            layer = kind(3, const("memory", 2, 4, 5), [4, 2], **settings)
            outputs = layer([const("query", 2, 3), layer.initial_state(2, tf.float32)])
            config = layer.get_config()
            again = kind.from_config(config).get_config()
            results.append([observe(outputs), [one.name for one in layer.weights], sorted(config), again == config])
    return results


def case_attention_layers_around_a_keras_cell():
    results = []
    for kind, settings in ATTENTION_LAYERS:
        with tf.Graph().as_default():
            mechanism = kind(3, const("memory", 2, 4, 5), [4, 2], **settings)
            wrapped = attention_wrapper.AttentionWrapper(tf.keras.layers.LSTMCell(3), mechanism, 2)
            state = wrapped.get_initial_state(batch_size=2, dtype=tf.float32)
            layer = basic_decoder.BasicDecoderV2(wrapped, sampler.TrainingSampler())
            outputs, _, _ = layer(const("steps", 2, 3, 3), initial_state=state, sequence_length=tf.constant([3, 2]))
            results.append(observe(outputs))
    return results


def case_draws_and_the_loss():
    logits = const("logits", 2, 2, 3)
    draws = sampler.bernoulli_sample(logits=logits[0], seed=1), sampler.categorical_sample(logits[0], seed=1)
    return values_of([draws, loss.SequenceLoss()(tf.constant([[0, 2], [1, 1]]), logits, const("weights", 2, 2))])


def case_the_op_of_a_transform():
    return values_of(
        gen_image_ops.image_projective_transform(const("x", 1, 2, 2, 1), [[1, 0, 1, 0, 1, 0, 0, 0]], "NEAREST")
    )


def case_features_wider_than_their_columns():
    layers = tf.contrib.layers
    words = tf.SparseTensor([[0, 0], [0, 1], [1, 0]], ["a", "b", "a"], [2, 2])
    ids = layers.sparse_column_with_hash_bucket("words", 5)
    columns = [layers.real_valued_column("x"), layers.embedding_column(ids, 2)]
    features = {"x": const("x", 2, 2, 3), "words": words}
    joined = [
        join(dict(features), columns)
        for join in (layers.input_from_feature_columns, layers.sequence_input_from_feature_columns)
    ]
    ids.insert_transformed_feature(features)
    return fixed_session().run([joined, features[ids].values]), ids.is_integerized
