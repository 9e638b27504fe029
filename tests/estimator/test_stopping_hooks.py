import json
import uuid
from pathlib import Path

import pytest
import tensorflow.compat.v1 as tf

from legacy_train import estimator as e
from legacy_train.estimator import eval_history

EACH_STEP = {"run_every_secs": None, "run_every_steps": 1}


def model_fn(features, mode):
    step = tf.train.get_global_step()
    return e.EstimatorSpec(mode, loss=tf.cast(step, tf.float32) + features, train_op=tf.assign_add(step, 1))


def input_fn():
    return tf.zeros([])


def write_losses(folder, losses):
    with tf.Graph().as_default(), tf.summary.FileWriter(str(folder), filename_suffix=uuid.uuid4().hex) as writer:
        for step, loss in losses:
            writer.add_summary(tf.Summary(value=[tf.Summary.Value(tag="loss", simple_value=loss)]), step)


def steps_trained(model, hook, steps=3):
    before = model.get_variable_value("global_step") if model.latest_checkpoint() else 0
    return model.train(input_fn, [hook], steps).get_variable_value("global_step") - before


def test_history_gives_each_record_once_however_the_file_grows(tmp_path):
    write_losses(tmp_path, [(step, step / 2) for step in range(5)])
    (path,) = tmp_path.iterdir()
    content, history, seen = path.read_bytes(), eval_history.in_folder(str(tmp_path)), []
    for size in range(len(content) + 1):
        path.write_bytes(content[:size])
        seen += history.read_new()
    assert seen == [(step, {"loss": step / 2}) for step in range(5)]


def test_a_long_history_and_then_new_evaluations(tmp_path):
    model = e.Estimator(model_fn, tmp_path)
    hook = e.experimental.stop_if_no_decrease_hook(model, "loss", 100, **EACH_STEP)
    write_losses(model.eval_dir(), [(step, -step) for step in range(10_000)])
    assert steps_trained(model, hook) == 3
    write_losses(model.eval_dir(), [(10_099, 0)])
    # The hook reads the step during the update, so it may see the last call's step again, and wait for the next.
    assert steps_trained(model, hook) in (1, 2)
    write_losses(model.eval_dir(), [(10_099, -20_000)])
    assert steps_trained(model, hook) == 3, "a step that is evaluated again counts with its new value"


def test_the_hook_can_join_a_run_that_began_without_it(tmp_path):
    model = e.Estimator(model_fn, tmp_path).train(input_fn, steps=1)
    assert steps_trained(model, e.experimental.make_early_stopping_hook(model, lambda: True)) == 1


def test_a_misspelt_metric_is_named(tmp_path):
    model = e.Estimator(model_fn, tmp_path)
    write_losses(model.eval_dir(), [(1, 1.0)])
    with pytest.raises(KeyError, match="'los', but evaluations give"):
        steps_trained(model, e.experimental.stop_if_lower_hook(model, "los", 0.0))


def test_a_remote_folder():
    model = e.Estimator(model_fn, f"ram://{uuid.uuid4().hex}").train(input_fn, steps=2)
    model.evaluate(input_fn, 1)
    assert steps_trained(model, e.experimental.stop_if_higher_hook(model, "loss", 1.0, **EACH_STEP)) == 1


def test_the_in_memory_evaluator_writes_no_checkpoint(tmp_path):
    model = e.Estimator(model_fn, tmp_path, e.RunConfig(save_checkpoints_secs=None))
    model.train(input_fn, [e.experimental.InMemoryEvaluatorHook(model, input_fn, 1, every_n_iter=2)], 3)
    assert eval_history.read_eval_metrics(model.eval_dir()) == {step: {"loss": step} for step in (0, 2, 3)}
    assert not list(Path(tmp_path).rglob("*.index"))


def as_worker(monkeypatch, model_dir):
    cluster = {"chief": ["localhost:1"], "worker": ["localhost:2"], "ps": ["localhost:3"]}
    with monkeypatch.context() as patch:
        patch.setenv("TF_CONFIG", json.dumps({"cluster": cluster, "task": {"type": "worker", "index": 0}}))
        return e.Estimator(model_fn, model_dir)


def test_a_worker_stops_once_the_chief_has(tmp_path, monkeypatch):
    models = e.Estimator(model_fn, tmp_path), as_worker(monkeypatch, tmp_path)
    chief, worker = (e.experimental.make_early_stopping_hook(model, lambda: True) for model in models)
    with tf.Graph().as_default():
        tf.train.create_global_step()
        chief.begin()
        with tf.train.SingularMonitoredSession([worker]) as session:
            session.run([])
            assert not session.should_stop()
            chief.after_run(
                tf.train.SessionRunContext(None, session.raw_session()), tf.train.SessionRunValues(1, None, None)
            )
            session.run([])
            assert session.should_stop()


def test_a_worker_waits_for_the_last_checkpoint(tmp_path, monkeypatch):
    hook = e.experimental.make_stop_at_checkpoint_step_hook(as_worker(monkeypatch, tmp_path), 2, 0)
    with tf.Graph().as_default():
        advance = tf.assign_add(tf.train.create_global_step(), 2)
        with tf.train.SingularMonitoredSession([hook]) as session:
            session.run(advance), session.run(advance)
            assert not session.should_stop()
            e.Estimator(model_fn, tmp_path).train(input_fn, steps=2)
            session.run(advance)
            assert session.should_stop()
