"""Files that 1.15 wrote, opened in each way that it offered."""

import os

import tensorflow as tf
from contrib_kit import digest
from kit import floats
from tensorflow.contrib.image.python.ops import distort_image_ops
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

FILES = os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", "..", "data", "old_graphs")
IMAGES = floats("images", (1, 3, 3, 3))
# 1.15 registers a namespace's ops when it is first used.
USED = tf.contrib.seq2seq, tf.contrib.resampler, tf.contrib.layers, distort_image_ops


def saved_graph():
    with open(FILES + "/saved_model/saved_model.pb", "rb") as file:
        return SavedModel.FromString(file.read()).meta_graphs[0].graph_def


def case_meta_graph_with_batch_norm_trains():
    session = tf.Session()
    tf.train.import_meta_graph(FILES + "/batch_norm.meta", import_scope="old").restore(session, FILES + "/batch_norm")
    session.run("old/train")
    return digest(session.run("old/out:0"))


def case_session_loader():
    session = tf.Session()
    outputs = tf.saved_model.load(session, ["serve"], FILES + "/saved_model").signature_def["serving_default"].outputs
    values = session.run({name: info.name for name, info in outputs.items()}, {"images:0": IMAGES})
    return {name: digest(value) for name, value in values.items()}


def case_object_loader():
    outputs = tf.saved_model.load_v2(FILES + "/saved_model").signatures["serving_default"](tf.constant(IMAGES))
    return {name: digest(value) for name, value in tf.Session().run(outputs).items()}


def case_import_graph_def_with_a_gradient():
    graph, images = saved_graph(), tf.constant(IMAGES)
    [sampled] = tf.import_graph_def(graph, {"images": images}, ["sampled:0"])
    gradient = tf.Session().run(tf.gradients(sampled, images)[0])
    return sampled.shape.as_list(), digest(gradient), "Resampler" in {node.op for node in graph.node}
