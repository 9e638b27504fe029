"""Loading and checking with tf.contrib.framework, and what columns and settings tell about themselves."""

import json
import os
import tempfile
from unittest import mock

import tensorflow as tf
from kit import error_of, fixed_session
from tensorflow.contrib import framework, layers
from tensorflow.contrib.predictor import contrib_estimator_predictor, core_estimator_predictor
from tensorflow.python.keras import utils


def case_assign_from_checkpoint():
    with tf.Graph().as_default():
        tf.get_variable("table", [5, 2]), tf.get_variable("bias", [2])
        path = tf.train.Saver().save(fixed_session(), os.path.join(tempfile.mkdtemp(), "model"))
    table = tf.get_variable("table", [5, 2], partitioner=tf.fixed_size_partitioner(2))
    renamed, new = tf.get_variable("renamed", [2]), tf.get_variable("new", [3])
    load = tf.contrib.slim.assign_from_checkpoint
    session = tf.Session()
    session.run(*load(path, [*table, new], ignore_missing_vars=True))
    session.run(*load(path, {"bias": renamed}))
    errors = [error_of(lambda: load(path, [new])), error_of(lambda: load(path, {"bias": new}))]
    return session.run([*table, renamed]), errors


def case_a_shape_tensor_is_checked_when_it_runs():
    checked = [framework.with_shape(tf.constant(shape), tf.zeros([2, 3])) for shape in ([2, 3], [3, 2], [6])]
    session = tf.Session()
    return session.run(checked[0]), [error_of(lambda one=one: session.run(one)) for one in checked[1:]]


def case_lookup_config():
    keys = layers.sparse_column_with_keys("a", ["x", "y"], default_value=1)
    file = layers.sparse_column_with_vocabulary_file("b", "words.txt", num_oov_buckets=2, vocab_size=5)
    hashed = layers.sparse_column_with_hash_bucket("c", 3)
    configs = [column.lookup_config for column in (keys, file, layers.weighted_sparse_column(file, "w"), hashed)]
    return [config and dict(config._asdict()) for config in configs]


def case_the_service_of_tf_config():
    def config_with(service):
        with mock.patch.dict(os.environ, TF_CONFIG=json.dumps({"service": service})):
            return tf.contrib.tpu.RunConfig()

    return config_with({"tpu_worker_job_name": "pod"}).tpu_config.tpu_job_name, error_of(lambda: config_with(3))


def case_long_paths():
    def model_fn(features, mode):
        return tf.estimator.EstimatorSpec(mode, {"twice": 2 * features["x"]})

    def receiver():
        inputs = {"x": tf.placeholder(tf.float32, [None])}
        return tf.estimator.export.ServingInputReceiver(inputs, inputs)

    predict = core_estimator_predictor.CoreEstimatorPredictor(tf.estimator.Estimator(model_fn), receiver)
    stored = utils.serialize_keras_class_and_config("Thing", {"size": 1})
    found, config = utils.class_and_config_for_serialized_keras_object(stored, custom_objects={"Thing": dict})
    return predict({"x": [1.0]}), found is dict, config, callable(contrib_estimator_predictor.ContribEstimatorPredictor)


def case_a_keras_metric_joins_the_collections():
    mean = tf.keras.metrics.Mean()
    mean.update_state(1.0)
    tf.estimator.EstimatorSpec("eval", loss=tf.constant(0.0), eval_metric_ops={"mean": mean})
    return [len(tf.get_collection(key)) for key in (tf.GraphKeys.LOCAL_VARIABLES, tf.GraphKeys.METRIC_VARIABLES)]
