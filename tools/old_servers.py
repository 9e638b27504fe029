"""Checks that what legacy-train exports gives the same answers on another TensorFlow.

    legacy-train run tools/old_servers.py write FOLDER
    PYTHON_WITH_TF_1_15 tools/old_servers.py read FOLDER

The first trains and exports models of every kind, and stores their answers. The second loads each and compares.
"""

import json
import os
import sys
from typing import Any

import numpy as np
import tensorflow as tf

COLUMN = tf.feature_column
ROWS: Any = {
    "x": np.array([[1, 2], [3, -4], [0, 1], [2, 2]], np.float32),
    "word": np.array([["a"], ["b"], ["c"], ["a"]]),
}
IMAGES = np.random.RandomState(0).randn(4, 6, 6, 1).astype(np.float32)


def examples() -> Any:
    made = [tf.train.Example() for _ in ROWS["x"]]
    for example, x, [word] in zip(made, ROWS["x"], ROWS["word"]):
        example.features.feature["x"].float_list.value.extend(x)
        example.features.feature["word"].bytes_list.value.append(word.encode())
    return [example.SerializeToString() for example in made]


def input_fn() -> Any:
    spec = {"x": tf.FixedLenFeature([2], tf.float32), "word": tf.FixedLenFeature([1], tf.string)}
    rows = tf.data.Dataset.from_tensor_slices((examples(), [0, 1, 1, 0])).cache().shuffle(4).repeat()
    return rows.map(lambda x, y: (tf.parse_single_example(x, spec), y), num_parallel_calls=2).batch(4).prefetch(1)


def estimators() -> Any:
    word = COLUMN.categorical_column_with_vocabulary_list("word", ["a", "b"], num_oov_buckets=1)
    number = COLUMN.numeric_column("x", [2])
    wide = [number, word, COLUMN.crossed_column([word, COLUMN.bucketized_column(number, [0.5])], 10)]
    deep = [number, COLUMN.embedding_column(word, 3), COLUMN.indicator_column(word)]
    arguments: Any = {
        "Baseline": {},
        "Linear": {"feature_columns": wide},
        "DNN": {"feature_columns": deep, "hidden_units": [4], "batch_norm": True, "dropout": 0.1},
        "DNNLinearCombined": {"linear_feature_columns": wide, "dnn_feature_columns": deep, "dnn_hidden_units": [4]},
    }
    for model, own in arguments.items():
        for kind in ("Classifier", "Regressor", "Estimator"):
            head = {"head": tf.contrib.estimator.multi_class_head(3)} if kind == "Estimator" else {}
            yield model + kind, getattr(tf.estimator, model + kind)(**own, **head)
    yield "KMeans", tf.estimator.experimental.KMeans(2, feature_columns=[number], use_mini_batch=False)

    def model_fn(features: Any, labels: Any, mode: str) -> Any:
        steps = tf.reshape(COLUMN.input_layer(features, deep), [-1, 4, 2])
        logits = tf.keras.layers.Dense(2)(tf.nn.dynamic_rnn(tf.nn.rnn_cell.GRUCell(3), steps, dtype=tf.float32)[1])
        if mode == "infer":
            return tf.estimator.EstimatorSpec(mode, {"top": tf.nn.top_k(logits @ tf.eye(2), 2).values})
        loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
        step = tf.train.AdamOptimizer().minimize(loss, tf.train.get_global_step())
        return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=step)

    yield "custom", tf.estimator.Estimator(model_fn)


def keras_models() -> Any:
    layers = tf.keras.layers
    stack = [
        layers.Conv2D(2, 3, input_shape=[6, 6, 1]),
        layers.BatchNormalization(),
        layers.ReLU(),
        layers.Dropout(0.1),
    ]
    yield (
        "sequential",
        tf.keras.Sequential([*stack, layers.MaxPool2D(), layers.GlobalAveragePooling2D(), layers.Dense(1)]),
    )
    image = tf.keras.Input([6, 6, 1])
    rows = layers.Reshape([6, 6])(image)
    joined = layers.Concatenate()([layers.Bidirectional(layers.LSTM(2))(rows), layers.GRU(2)(rows)])
    yield (
        "functional",
        tf.keras.Model(image, layers.Dense(1, kernel_initializer="he_normal", kernel_regularizer="l2")(joined)),
    )


def write(folder: str) -> None:
    spec = {"x": tf.FixedLenFeature([2], tf.float32), "word": tf.VarLenFeature(tf.string)}
    receiver_fn = tf.estimator.export.build_parsing_serving_input_receiver_fn(spec)
    for name, estimator in estimators():
        rows = (lambda: input_fn().map(lambda x, y: x)) if name == "KMeans" else input_fn
        path = estimator.train(rows, steps=3).export_saved_model(folder, receiver_fn)
        os.rename(path, os.path.join(os.fsencode(folder), os.fsencode(name + ".saved_model")))
        if name in ("custom", "DNNLinearCombinedClassifier"):
            for part in tf.gfile.Glob(estimator.latest_checkpoint() + ".*"):
                tf.gfile.Copy(part, os.path.join(folder, name + os.path.splitext(part)[1]))
    for name, model in keras_models():
        model.compile("adam", tf.keras.losses.MeanSquaredError(), ["mae", tf.keras.metrics.RootMeanSquaredError()])
        model.fit(IMAGES, np.ones([4, 1]), verbose=0)
        model.save(os.path.join(folder, name + ".h5"))
        session = tf.keras.backend.get_session()
        tf.identity(model.output, name=name + "_output")
        frozen = tf.graph_util.convert_variables_to_constants(session, session.graph_def, [name + "_output"])
        if name == "sequential":
            with open(os.path.join(folder, name + ".pb"), "wb") as file:
                file.write(frozen.SerializeToString())
    with open(os.path.join(folder, "answers.json"), "w") as text:
        json.dump({name: answer(folder, name) for name in files_in(folder)}, text)


def files_in(folder: str) -> Any:
    return [name for name in sorted(os.listdir(folder)) if name.endswith((".saved_model", ".meta", ".h5", ".pb"))]


def answer(folder: str, name: str) -> Any:
    path = os.path.join(folder, name)
    with tf.Graph().as_default() as graph, tf.Session() as session:
        if name.endswith(".h5"):
            model = tf.keras.models.load_model(path)
            results = [model.predict(IMAGES), model.evaluate(IMAGES, np.ones([4, 1]), verbose=0)]
        elif name.endswith(".pb"):
            with open(path, "rb") as file:
                tf.import_graph_def(tf.GraphDef.FromString(file.read()), name="")
            [image] = [op.outputs[0] for op in graph.get_operations() if op.type == "Placeholder"]
            results = [session.run(name[:-3] + "_output:0", {image: IMAGES})]
        elif name.endswith(".meta"):
            tf.train.import_meta_graph(path).restore(session, path[: -len(".meta")])
            results = session.run(tf.trainable_variables())
            session.run(tf.get_collection("table_initializer") + [graph.get_operation_by_name("MakeIterator")])
            session.run(tf.get_collection("train_op"))
        else:
            signatures = tf.saved_model.load(session, ["serve"], path).signature_def
            signature = signatures["predict" if "predict" in signatures else "serving_default"]
            [request] = signature.inputs.values()
            results = session.run(
                [info.name for _, info in sorted(signature.outputs.items())], {request.name: examples()}
            )
    return [float(x) for result in results if np.asarray(result).dtype.kind != "O" for x in np.ravel(result)]


def read(folder: str) -> int:
    with open(os.path.join(folder, "answers.json")) as file:
        expected = json.load(file)
    same = 0
    for name in files_in(folder):
        try:
            np.testing.assert_allclose(answer(folder, name), expected[name], rtol=1e-4, atol=1e-6)
            same += 1
        except Exception as error:
            print(f"{name}: {type(error).__name__}: {str(error)[:400]}")
    print(f"{same} of {len(expected)} files give the same answers on TensorFlow {tf.__version__}")
    return int(same < len(expected))


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in ("write", "read"):
        sys.exit(__doc__)
    if sys.argv[1] == "write":
        os.makedirs(sys.argv[2])
        write(sys.argv[2])
    else:
        sys.exit(read(sys.argv[2]))
