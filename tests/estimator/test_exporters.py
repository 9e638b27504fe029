import json
import math
import uuid
from pathlib import Path

import pytest
import tensorflow.compat.v1 as tf

from legacy_train import estimator as e
from tests import toy


def model_fn(features, mode):
    y = features["x"] * tf.get_variable("w", initializer=2.0)
    return e.EstimatorSpec(mode, y, tf.reduce_sum(y), tf.assign_add(tf.train.get_global_step(), 1))


def serving_input():
    inputs = {"x": tf.placeholder(tf.float32, [None])}
    return e.export.ServingInputReceiver(inputs, inputs)


def trained(model_dir):
    return e.Estimator(model_fn, model_dir).train(lambda: {"x": tf.ones([1])}, steps=1)


@pytest.fixture
def model(tmp_path):
    return trained(tmp_path)


def offer(exporter, model, loss, step=1):
    result = {"loss": loss, "global_step": step, "note": b"text"}
    return exporter.export(model, f"{model.model_dir}/export", model.latest_checkpoint(), result, False)


def best(**options):
    return e.BestExporter("best", serving_input, **options)


def test_the_best_result_survives_a_restart(model):
    assert offer(best(), model, 1.0)
    assert offer(best(), model, 2.0) is None
    assert offer(best(), model, 0.5)


def test_without_a_pattern_each_run_starts_anew(model):
    assert offer(best(), model, 1.0)
    assert offer(best(event_file_pattern=None), model, 2.0)


def test_a_number_replaces_nan_and_nan_replaces_nothing(model):
    exporter = best()
    assert [bool(offer(exporter, model, loss)) for loss in (math.nan, 3.0, math.nan)] == [True, True, False]


def test_an_export_without_a_record_is_judged_by_torn_event_files(model):
    model.export_saved_model(f"{model.model_dir}/export", serving_input)
    with tf.Graph().as_default(), tf.summary.FileWriter(model.eval_dir()) as writer:
        for step, loss in [(1, 3.0), (2, 1.0), (3, 0.5), (4, 0.1)]:
            writer.add_summary(tf.Summary(value=[tf.Summary.Value(tag="loss", simple_value=loss)]), step)
    (events,) = Path(model.eval_dir()).iterdir()
    events.write_bytes(events.read_bytes()[:-5])
    assert offer(best(), model, 0.7, step=5) is None
    assert offer(best(), model, 0.5, step=3), "the evaluation at hand must not count as its own rival"


def test_a_record_from_a_newer_release_is_refused(model):
    record = Path(offer(best(), model, 1.0).decode(), "assets.extra", "best_eval_result.json")
    assert json.loads(record.read_text()) == {"format_version": 1, "result": {"loss": 1.0, "global_step": 1}}
    record.write_text('{"format_version": 2}')
    with pytest.raises(ValueError, match="newer legacy-train"):
        offer(best(), model, 2.0)


def test_clean_up_removes_only_old_exports(model):
    others = [Path(model.model_dir, "export", name) for name in ("notes", "1000000000")]
    for folder in others:
        folder.mkdir(parents=True)
    exporter = e.LatestExporter("latest", serving_input, exports_to_keep=2)
    paths = [Path(offer(exporter, model, 1.0).decode()) for _ in range(3)]
    assert [path.exists() for path in paths + others] == [False, True, True, True, True]


def test_a_remote_folder():
    model = trained(f"ram://{uuid.uuid4().hex}")
    first, worse, better = (offer(best(exports_to_keep=1), model, loss) for loss in (2.0, 3.0, 1.0))
    assert worse is None
    assert [tf.io.gfile.exists(path + b"/saved_model.pb") for path in (first, better)] == [False, True]


def test_an_exporter_of_ones_own_is_told_of_each_evaluation(tmp_path):
    class Noting(e.Exporter):
        name = "noting"

        def export(self, estimator, export_path, checkpoint_path, eval_result, is_the_final_export):
            return export_path, eval_result["global_step"], is_the_final_export

    specs = e.TrainSpec(toy.endless, 3), e.EvalSpec(toy.one_epoch, exporters=Noting())
    assert e.train_and_evaluate(toy.model(tmp_path), *specs)[1] == [(f"{tmp_path}/export/noting", 3, True)]
