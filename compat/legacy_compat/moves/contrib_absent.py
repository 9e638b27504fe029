"""Namespaces of tf.contrib that import, since projects import them without need, and say why they cannot be used."""

from legacy_compat.mechanism.tables import Names, Unsupported

_NOT_BACK = "It has not been brought back."
# Why, and what to do -> the namespaces.
_REASONS = {
    "Its kernels were removed. Read with the service's own client, in Dataset.from_generator.": (
        "bigtable cloud hadoop ignite kafka kinesis libsvm"
    ),
    "Its kernels were removed. TensorFlow Decision Forests and YDF train the same kinds of model.": (
        "boosted_trees decision_trees tensor_forest"
    ),
    "Its kernels were removed. For WAV files use tf.audio.decode_wav.": "ffmpeg",
    "Its kernels were removed. Call the service from tf.py_func.": "rpc",
    "Its kernels were removed. Write the computation with ordinary ops, or in tf.py_func.": (
        "fused_conv input_pipeline nearest_neighbor periodic_resample reduce_slice_ops remote_fused_graph text"
    ),
    "Its native code was removed. Use tf.profiler.": "stat_summarizer",
    f"{_NOT_BACK} Use tf.train.ProfilerHook.": "hooks",
    "TensorRT is no longer part of TensorFlow. Convert the exported model with NVIDIA's tools.": "tensorrt",
    f"{_NOT_BACK} Quantise after training with tf.lite, or use tensorflow-model-optimization.": "quantization",
    f"{_NOT_BACK} tensorflow-model-optimization prunes Keras layers.": "model_pruning",
    f"{_NOT_BACK} Its successor is tensorflow-constrained-optimization.": "constrained_optimization",
    f"{_NOT_BACK} Its successor is in TensorFlow Probability.": "bayesflow",
    f"{_NOT_BACK} Use tf.import_graph_def, with an `input_map`.": "copy_graph meta_graph_transform",
    f"{_NOT_BACK} Use tf.nn.dynamic_rnn, with a cell of tf.contrib.rnn.": "grid_rnn recurrent",
    f"{_NOT_BACK} Use tf.estimator.LinearClassifier, on features that you have mapped.": "kernel_methods",
    f"{_NOT_BACK} Use the optimizer of the same name in tf.train.": "optimizer_v2",
    f"{_NOT_BACK} Export a SavedModel.": "session_bundle",
    f"{_NOT_BACK} Write the computation with ordinary ops.": "labeled_tensor receptive_field solvers specs",
}

NAMES_TF1: Names = {
    f"tensorflow.contrib.{namespace}.*": Unsupported(reason)
    for reason, namespaces in _REASONS.items()
    for namespace in namespaces.split()
}
