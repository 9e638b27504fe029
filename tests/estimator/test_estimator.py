import functools
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import tensorflow.compat.v1 as tf
import tf_keras
from google.protobuf import text_format
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from legacy_train import estimator
from tests import toy

DATA = Path(__file__).parents[1] / "data"


class Methods:
    def model_fn(self, mode, labels, features):
        return toy.model_fn(features, labels, mode)

    def input_fn(self, config):
        assert isinstance(config, estimator.RunConfig)
        return toy.one_epoch()

    def __call__(self, features, labels, mode, params, config):
        assert params == {} and config.model_dir
        return toy.model_fn(features, labels, mode)


def with_extra(extra, features, labels, mode, flag=False):
    assert extra == 1 and flag
    return toy.model_fn(features, labels, mode)


def python_generator():
    yield from zip(np.split(toy.X, 4), np.split(toy.Y, 4))


@pytest.mark.parametrize(
    "model_fn, input_fn",
    [
        (Methods().model_fn, Methods().input_fn),
        (Methods(), lambda mode, params: tf.data.make_one_shot_iterator(toy.one_epoch()).get_next()),
        (functools.partial(with_extra, 1, flag=True), python_generator),
        (toy.model_fn, lambda: tf.data.Dataset.from_generator(python_generator, (tf.float32, tf.float32))),
        (toy.model_fn, lambda input_context: toy.one_epoch().shard(input_context.num_input_pipelines, 0)),
    ],
)
def test_every_form_of_function_trains_alike(tmp_path, model_fn, input_fn):
    weights, velocity = np.zeros(3), np.zeros(3)
    for x, y in python_generator():
        velocity = 0.5 * velocity + 2 * x.T @ (x @ weights - y) / 4
        weights = weights - 0.02 * velocity
    trained = toy.model(tmp_path, model_fn).train(input_fn)
    np.testing.assert_allclose(trained.get_variable_value("weights"), weights, rtol=1e-5)


def test_plain_import_patches_nothing():
    program = (
        "import os, sys, legacy_train; assert 'tensorflow' not in sys.modules; import tensorflow as tf;"
        "before = dict(os.environ); legacy_train.estimator.Estimator; legacy_train.optimize_loss;"
        "assert tf.executing_eagerly() and not hasattr(tf, 'Session') and dict(os.environ) == before;"
        "assert 'legacy_compat' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_checkpoint_from_1_15_resumes_with_its_optimizer_state(tmp_path):
    shutil.copytree(DATA / "model_dir_1_15", tmp_path / "old")
    resumed = toy.model(tmp_path / "old").train(toy.one_epoch)
    unbroken = toy.model(tmp_path / "new").train(toy.endless, steps=8)
    assert resumed.get_variable_names() == unbroken.get_variable_names()
    for name in unbroken.get_variable_names():
        np.testing.assert_allclose(resumed.get_variable_value(name), unbroken.get_variable_value(name), rtol=1e-5)


def test_tensorboard_and_import_meta_graph_read_the_folder(tmp_path):
    model = toy.model(tmp_path, save_summary_steps=2, log_step_count_steps=2).train(toy.endless, steps=6)
    results = model.evaluate(toy.one_epoch)
    training, held_out = (EventAccumulator(folder).Reload() for folder in (model.model_dir, model.eval_dir()))
    assert [event.step for event in training.Scalars("loss")] == [1, 3, 5]
    assert [event.step for event in training.Scalars("global_step/sec")] == [3, 5]
    assert held_out.Scalars("loss")[0].value == results["loss"]
    with tf.Graph().as_default(), tf.Session() as session:
        tf.train.import_meta_graph(model.latest_checkpoint() + ".meta").restore(session, model.latest_checkpoint())
        assert session.run("global_step/Read/ReadVariableOp:0") == 6
    written = text_format.Parse((tmp_path / "graph.pbtxt").read_text(), tf.GraphDef())
    assert written == tf.GraphDef.FromString(training.Graph().SerializeToString())


def test_events_are_written_after_the_folder_was_deleted(tmp_path):
    toy.model(tmp_path / "m").train(toy.one_epoch)
    shutil.rmtree(tmp_path / "m")
    toy.model(tmp_path / "m").train(toy.one_epoch)
    assert len(toy.scalars(tmp_path / "m", "loss")) == 1


def test_scaffold_is_used_and_checked(tmp_path):
    def model_fn(features, labels, mode, scaffold):
        return toy.model_fn(features, labels, mode)._replace(scaffold=scaffold())

    def loading():
        weights = tf.trainable_variables()[0]
        return tf.train.Scaffold(init_fn=lambda scaffold, session: weights.load([1, -2, 0.5], session))

    loaded = toy.model(tmp_path / "a", functools.partial(model_fn, scaffold=loading))
    assert loaded.train(toy.one_epoch).evaluate(toy.one_epoch)["accuracy"] == 1
    partial = functools.partial(model_fn, scaffold=lambda: tf.train.Scaffold(tf.train.get_global_step().initializer))
    with pytest.raises(RuntimeError, match="weights"):
        toy.model(tmp_path / "b", partial).train(toy.one_epoch)


def test_keras_metric(tmp_path):
    def model_fn(features, labels, mode):
        metric = tf_keras.metrics.Sum()
        metric.update_state(labels)
        return toy.model_fn(features, labels, mode)._replace(eval_metric_ops={"total": metric})

    assert toy.model(tmp_path, model_fn).evaluate(toy.one_epoch)["total"] == pytest.approx(toy.Y.sum(), rel=1e-5)


def test_subclass_overrides_the_old_private_methods(tmp_path):
    class Halved(estimator.Estimator):
        def _call_input_fn(self, input_fn, mode):
            return super()._call_input_fn(input_fn, mode).take(2)

    assert toy.step_of(Halved(toy.model_fn, tmp_path).train(toy.one_epoch)) == 2


def test_wrong_model_fn_writes_nothing(tmp_path):
    with pytest.raises(ValueError, match="must return an EstimatorSpec"):
        toy.model(tmp_path / "m", lambda features, labels: None).train(toy.one_epoch)
    assert not os.listdir(tmp_path)


def test_predict_leaves_the_callers_graph_alone(tmp_path):
    predictions = toy.model(tmp_path).train(toy.one_epoch).predict(toy.one_epoch)
    first = next(predictions)
    assert tf.executing_eagerly() and first.keys() == {"y"} and len(list(predictions)) == 15


def test_training_in_a_thread(tmp_path):
    model = toy.model(tmp_path)
    thread = threading.Thread(target=model.train, args=(toy.one_epoch,))
    thread.start()
    thread.join()
    assert toy.step_of(model) == 4


@pytest.mark.parametrize("remote", [False, True])
def test_export_loads_in_plain_tensorflow(tmp_path, remote):
    root = f"ram://{tmp_path.name}" if remote else str(tmp_path)
    model = toy.model(f"{root}/model", save_checkpoints_steps=2, keep_checkpoint_max=2)
    model.train(toy.one_epoch).train(toy.one_epoch)
    assert model.evaluate(toy.one_epoch)["global_step"] == 8
    paths = [model.export_saved_model(f"{root}/export", toy.serving_input).decode() for _ in range(2)]
    assert paths[0] < paths[1] and len(tf.io.gfile.listdir(f"{root}/export")) == 2
    loaded = tf.saved_model.load_v2(paths[1])
    served = loaded.signatures["serving_default"](input=tf.constant(toy.X))["y"]
    np.testing.assert_allclose(served, toy.X @ model.get_variable_value("weights"), atol=1e-5)


@pytest.mark.parametrize("remote", [False, True])
def test_failed_export_leaves_nothing(tmp_path, remote):
    base = f"ram://{tmp_path.name}/export" if remote else str(tmp_path / "export")
    model = toy.model(tmp_path / "m").train(toy.one_epoch)
    with pytest.raises(tf.errors.NotFoundError):
        model.export_saved_model(base, toy.serving_input, assets_extra={"a": tmp_path / "absent"})
    assert not tf.io.gfile.exists(base) or not tf.io.gfile.listdir(base)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("{'a': 1}", "not valid JSON"),
        ("[]", "must be an object"),
        ('{"cluster": {"chief": "a:1"}, "task": {"type": "chief", "index": 0}}', "must be a list"),
        ('{"cluster": {"chief": ["a:1"]}}', 'needs a "type"'),
        ('{"cluster": {"chief": ["a:1"]}, "task": {"type": "worker", "index": 0}}', "not in its cluster"),
        ('{"cluster": {"worker": ["a:1", "b:1"]}, "task": {"type": "worker", "index": 0}}', 'needs a "chief"'),
    ],
)
def test_wrong_tf_config_names_its_fault(monkeypatch, text, cause):
    monkeypatch.setenv("TF_CONFIG", text)
    with pytest.raises(ValueError, match=cause):
        estimator.RunConfig()


def test_batch_size_that_the_replicas_do_not_divide(tmp_path):
    with tf.Graph().as_default():
        strategy = tf.distribute.MirroredStrategy(["/cpu:0", "/cpu:1"])
    with pytest.raises(ValueError, match="cannot share a batch of 33 evenly. Try 32 or 34"):
        toy.model(tmp_path, train_distribute=strategy).train(
            lambda input_context: toy.one_epoch().batch(input_context.get_per_replica_batch_size(33))
        )
