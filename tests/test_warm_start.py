import functools
import logging

import numpy as np
import pytest
import tensorflow.compat.v1 as tf

from legacy_train import estimator
from tests import toy


def layers(features, labels, mode, *, fill=0.0, body="body", rows=3, parts=1):
    def variable(name, shape, **options):
        return tf.get_variable(name, shape, initializer=tf.constant_initializer(fill), **options)

    partitioner = tf.fixed_size_partitioner(parts) if parts > 1 else None
    variable(f"{body}/kernel", [rows, 2], partitioner=partitioner)
    variable("norm/gamma", [2])
    variable("norm/moving_mean", [2], trainable=False)
    total = tf.reduce_sum(variable("dense/kernel", [2]))
    step = tf.train.get_global_step().assign_add(1)
    return estimator.EstimatorSpec(mode, {"y": features * total}, total, step)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return toy.model(tmp_path_factory.mktemp("source"), functools.partial(layers, fill=7.0)).train(toy.endless, steps=1)


def loaded(folder, settings, **options):
    model = toy.model(folder, functools.partial(layers, **options), settings).train(toy.endless, steps=1)
    return {name for name in model.get_variable_names() if np.all(model.get_variable_value(name) == 7)}


@pytest.mark.parametrize("form", ["folder", "prefix", "index", "saved_model"])
def test_every_kind_of_source(tmp_path, source, form):
    path = {
        "folder": lambda: source.model_dir,
        "prefix": source.latest_checkpoint,
        "index": lambda: source.latest_checkpoint() + ".index",
        "saved_model": lambda: source.export_saved_model(tmp_path / "export", toy.serving_input),
    }[form]()
    assert loaded(tmp_path / "m", path) == {"body/kernel", "norm/gamma", "dense/kernel"}


def test_one_pattern_warns_of_statistics_and_logs_a_summary(tmp_path, source, caplog):
    caplog.set_level(logging.INFO, "tensorflow")
    settings = estimator.WarmStartSettings(source.model_dir, "^(?!.*dense)")
    assert loaded(tmp_path, settings) == {"body/kernel", "norm/gamma"}
    assert "statistics behind (norm/moving_mean)" in caplog.text
    assert "loads 2 variables (body/kernel, norm/gamma). Fresh: 1 trainable (dense/kernel)" in caplog.text


def test_list_of_patterns_reaches_all_variables(tmp_path, source, caplog):
    settings = estimator.WarmStartSettings(source.model_dir, ["norm", "norm/gamma", "typo"])
    assert loaded(tmp_path, settings) == {"norm/gamma", "norm/moving_mean"}
    assert "'typo' matches no variable" in caplog.text and "statistics" not in caplog.text


def test_rename_into_a_partitioned_variable(tmp_path, source):
    settings = estimator.WarmStartSettings(source.model_dir, "new", None, {"new/kernel": "body/kernel"})
    assert loaded(tmp_path, settings, body="new", parts=2) == {"new/kernel"}


def test_vocabulary_moves_rows(tmp_path, source):
    (tmp_path / "old.txt").write_text("a\nb\nc\n")
    (tmp_path / "new.txt").write_text("x\nc\ny\na\n")
    info = estimator.VocabInfo(str(tmp_path / "new.txt"), 4, 0, str(tmp_path / "old.txt"))
    settings = estimator.WarmStartSettings(source.model_dir, None, {"body/kernel": info})
    assert loaded(tmp_path / "m", settings, rows=4) == set()
    assert tf.train.load_variable(str(tmp_path / "m"), "body/kernel")[:, 0].tolist() == [0, 7, 0, 7]


@pytest.mark.parametrize(
    "options, cause",
    [({"rows": 5}, r"body/kernel: its shape is \[5, 2\] in the model, but \[3, 2\]"), ({"body": "b"}, "no b/kernel")],
)
def test_misfit_is_named_and_nothing_is_written(tmp_path, source, options, cause):
    with pytest.raises(ValueError, match=cause):
        loaded(tmp_path / "m", source.model_dir, **options)
    assert not (tmp_path / "m").exists()


def test_checkpoint_in_model_dir_overrides_it(tmp_path, source, caplog):
    toy.model(tmp_path / "m", layers, source.model_dir).train(toy.endless, steps=1).train(toy.endless, steps=1)
    assert "overrides" not in caplog.text
    assert loaded(tmp_path / "fresh", None) == loaded(tmp_path / "fresh", source.model_dir) == set()
    assert "overrides" in caplog.text
