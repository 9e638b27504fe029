import itertools
import json

import numpy as np
import pytest
import tensorflow.compat.v1 as tf
import tf_keras as keras

from legacy_train import measure
from legacy_train.measure import workload
from tests import processes, toy
from tests.clock import Clock


@pytest.fixture
def slowly(monkeypatch):
    """Passes a tensor through an op that takes a second on the benchmark's clock. Nothing else takes long."""
    clock = Clock(tick=1e-6)
    monkeypatch.setattr(workload, "time", clock)

    def delayed(value):
        late = tf.py_func(lambda value: (clock.sleep(1), value)[1], [value], value.dtype, name="nap")
        return tf.ensure_shape(late, value.shape)

    return delayed


def test_figures_from_known_times():
    result = measure.Benchmark(5050, [float(n) for n in range(101)], 1.0, 2.0, 2**20)
    assert (result.examples_per_second, result.percentiles) == (1, {50: 50, 90: 90, 99: 99})
    assert "Bottleneck: compute" in str(result)


def test_slow_input_is_blamed_and_the_folder_is_untouched(tmp_path, slowly):
    slow = lambda: toy.one_epoch().unbatch().batch(6).map(lambda x, y: (slowly(x), y))
    result = measure.benchmark_model(toy.model(tmp_path), slow, steps=3, warmup_steps=2)
    assert (result.bottleneck, result.examples, len(result.step_seconds)) == ("input", 4 + 6 + 6, 3)
    assert result.peak_memory_bytes > 50 * 2**20 and not list(tmp_path.iterdir())


def test_slow_op_is_blamed_and_traced(tmp_path, slowly):
    model = toy.model(tmp_path / "model", lambda features, labels, mode: toy.model_fn(slowly(features), labels, mode))
    trace = tmp_path / "traces/step.json"
    result = measure.profile_model(model, toy.one_epoch, "predict", steps=2, warmup_steps=1, trace_path=trace)
    assert isinstance(result, measure.Profile) and isinstance(result.ops[0], measure.OpCost)
    assert result.benchmark.bottleneck == "compute" and ("nap", "PyFunc") in [op[:2] for op in result.ops]
    assert [op.seconds for op in result.ops] == sorted((op.seconds for op in result.ops), reverse=True)
    assert sum(op.share for op in result.ops) == pytest.approx(1)
    assert "PyFunc" in {event["name"] for event in json.loads(trace.read_text())["traceEvents"]}


def test_ops_keep_their_types_under_one_dnn(tmp_path):
    script = tmp_path / "profiled.py"
    script.write_text("""
import tensorflow as tf
from legacy_train import measure

model = tf.keras.Sequential([tf.keras.layers.Conv2D(4, 3), tf.keras.layers.Flatten(), tf.keras.layers.Dense(2)])
model.build([None, 8, 8, 3])
model.compile("sgd", "mse")
batches = lambda: tf.data.Dataset.from_tensors((tf.ones([4, 8, 8, 3]), tf.ones([4, 2])))
print(*(op.type for op in measure.profile_model(model, batches, steps=1, warmup_steps=1).ops))
""")
    done = processes.legacy_train("run", "--tf", 2, script, TF_ENABLE_ONEDNN_OPTS="1")
    assert "MatMul" in done.stdout.split(), done.stderr[-4000:]
    assert "Conv2DBackpropFilter" in done.stdout and "Mkl" not in done.stdout


def test_two_replicas_take_two_batches_a_step(tmp_path):
    with tf.Graph().as_default():
        strategy = tf.distribute.MirroredStrategy(["/cpu:0", "/cpu:1"])
    model = toy.model(tmp_path, train_distribute=strategy, session_config=tf.ConfigProto(device_count={"CPU": 2}))
    assert measure.benchmark_model(model, toy.one_epoch, steps=3, warmup_steps=0).examples == 3 * 2 * 4


def test_keras_model_keeps_its_weights():
    model = keras.Sequential([keras.layers.Dense(1, kernel_initializer="ones", input_shape=[3])])
    assert measure.benchmark_model(model, toy.one_epoch, "predict", steps=2).examples == 8
    with pytest.raises(ValueError, match="not compiled"):
        measure.benchmark_model(model, toy.one_epoch)
    model.compile("sgd", "mse")
    assert "ResourceApplyGradientDescent" in {op.type for op in measure.profile_model(model, toy.one_epoch).ops}
    assert model(np.ones([1, 3])).numpy().item() == 3


def test_empty_input(tmp_path):
    with pytest.raises(ValueError, match="empty"):
        measure.benchmark_model(toy.model(tmp_path), lambda: toy.one_epoch().take(0))


def test_logger_appends_strict_json_after_a_torn_line(tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_text('{"kind": "met')
    logger = measure.BenchmarkLogger(path)
    logger.log_run_info("a\nb", params={"rate": np.float32(0.5), "folder": tmp_path})
    logger.log_evaluation({"loss": np.float32("nan"), "recall": np.ones(2), "image": b"", "global_step": np.int64(7)})
    with pytest.raises(TypeError, match="'loss' must be a number"):
        logger.log_metric("loss", "low")
    run, *metrics = map(json.loads, path.read_text().splitlines()[1:])
    assert (run["model"], run["params"]) == ("a\nb", {"rate": 0.5, "folder": str(tmp_path)})
    assert [(m["name"], m["value"], m["global_step"]) for m in metrics] == [("loss", None, 7), ("recall", [1, 1], 7)]


def test_time_history_across_two_calls(tmp_path):
    # The clock gains a second at each reading: at the start, at steps 2, 3 and 4, and at the end; then at 6.
    logger = measure.BenchmarkLogger(tmp_path / "log.jsonl")
    history = measure.TimeHistory(4, 2, steps_per_epoch=3, logger=logger, clock=itertools.count().__next__)
    toy.model(tmp_path).train(toy.endless, [history], steps=5).train(toy.endless, [history], steps=1)
    assert history.intervals == [(2, 2, 1, 8), (4, 2, 2, 4), (5, 1, 1, 4), (6, 1, 1, 4)]
    assert history.epochs == [measure.Interval(3, 3, 2, 6), measure.Interval(6, 3, 3, 4)]
    assert history.examples_per_second == 24 / 5
    assert len((tmp_path / "log.jsonl").read_text().splitlines()) == 6
