"""Writes this folder's files. Run it on TensorFlow 1.15."""

import os
import shutil

import numpy as np
import tensorflow as tf

HERE = os.path.dirname(os.path.abspath(__file__))
RANDOM = np.random.RandomState(0)


def floats(*shape):
    return tf.constant(RANDOM.uniform(-1, 1, shape), tf.float32)


def removed_ops(images):
    from tensorflow.contrib.image.ops import gen_image_ops
    from tensorflow.contrib.image.python.ops import distort_image_ops
    from tensorflow.contrib.layers.python.ops import sparse_feature_cross_op

    warp = floats(1, 2, 3, 2) * 3 + 1
    sampled = tf.contrib.resampler.resampler(images, warp)
    ids, parents = (RANDOM.randint(limit, size=[4, 2, 3]).astype("int32") for limit in (6, 3))
    words = tf.SparseTensor([[0, 0], [0, 1], [1, 0]], ["a", "b", "c"], [2, 2])
    cross = sparse_feature_cross_op.sparse_feature_cross
    features = [tf.constant([[3], [4]], tf.int64), words]
    resample_again = lambda step, x: (step + 1, tf.contrib.resampler.resampler(x, floats(1, 3, 3, 2) + 1))
    return {
        "sampled": sampled,
        "gradients": tf.concat([tf.reshape(g, [-1]) for g in tf.gradients(tf.sin(sampled), [images, warp])], 0),
        "in_loop": tf.while_loop(lambda step, _: step < 2, resample_again, (0, images))[1],
        "beams": tf.cond(
            tf.reduce_sum(images) < 100,
            lambda: tf.contrib.seq2seq.gather_tree(ids, parents, [4, 3], 5),
            lambda: tf.constant(ids),
        ),
        "joined": cross(features).values,
        "hashed": cross(features, True, 100).values,
        "keyed": cross(features, True, 100, hash_key=7).values,
        "shifted": gen_image_ops.image_projective_transform(images, [[1, 0, 0.5, 0, 1, 1, 0, 0]], "BILINEAR"),
        "regions": tf.contrib.image.connected_components(images[..., 0] > 0),
        "matches": tf.contrib.image.bipartite_match(images[0, 0], 2)[1],
        "recoloured": distort_image_ops.adjust_hsv_in_yiq(images, 0.5, 1.2, 0.7),
    }


def write_saved_model():
    images = tf.placeholder(tf.float32, [1, 3, 3, 3], "images")
    outputs = removed_ops(images)
    data = tf.data.Dataset.from_tensors(images)
    mapped = data.map(lambda x: tf.contrib.resampler.resampler(x, tf.constant([[[0.5, 1.25]]])))
    outputs["in_function"] = tf.data.experimental.get_single_element(mapped)
    outputs = {name: tf.identity(value, name) for name, value in outputs.items()}
    shutil.rmtree(HERE + "/saved_model", ignore_errors=True)
    tf.saved_model.simple_save(tf.Session(), HERE + "/saved_model", {"images": images}, outputs)


def write_checkpoint():
    out = tf.identity(tf.layers.batch_normalization(floats(2, 2, 2, 3), training=True), "out")
    tf.train.GradientDescentOptimizer(0.5).minimize(tf.reduce_sum(tf.sin(out)), name="train")
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    tf.train.Saver().save(session, HERE + "/batch_norm", write_state=False)


def write_keras_model():
    layers = [tf.keras.layers.Dense(1, input_shape=[2]), tf.keras.layers.Lambda(eval("lambda x: x * 2"), name="double")]
    model = tf.keras.Sequential(layers)
    model.set_weights([np.array([[1.0], [2.0]]), np.array([3.0])])
    model.save(HERE + "/lambda.h5")


for write in write_saved_model, write_checkpoint, write_keras_model:
    with tf.Graph().as_default():
        write()
