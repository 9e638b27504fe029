import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import tensorflow.compat.v1 as tf
import tensorflow.compat.v2 as tf2

from legacy_train.cli.main import main
from tests import toy

OLD_MODEL_DIR = Path(__file__).parents[1] / "data" / "model_dir_1_15"


def saved(prefix, **values):
    with tf.Graph().as_default(), tf.Session() as session:
        for name, value in values.items():
            tf.Variable(value, name=name.replace("__", "/"))
        session.run(tf.global_variables_initializer())
        return tf.train.Saver().save(session, str(prefix))


@pytest.fixture
def checkpoint(capsys):
    def run(*args):
        status = main(["checkpoint", *map(str, args), "--json"])
        printed = capsys.readouterr()
        return status, json.loads(printed.out) if printed.out else printed.err

    return run


@pytest.mark.parametrize("ending", ["", "checkpoint", "model.ckpt-4", "model.ckpt-4.data-00000-of-00001"])
def test_list_takes_any_way_to_name_an_old_checkpoint(checkpoint, ending):
    status, listed = checkpoint("list", OLD_MODEL_DIR / ending)
    assert (status, listed["step"]) == (0, 4)
    assert {"name": "global_step", "shape": [], "dtype": "int64"} in listed["variables"]


def test_list_takes_a_saved_model_and_prints_a_table(tmp_path, capsys):
    export = toy.model(tmp_path / "m").train(toy.endless, steps=3).export_saved_model(tmp_path, toy.serving_input)
    assert main(["checkpoint", "list", export.decode()]) == 0
    printed = capsys.readouterr().out
    assert "weights      [3]  float32" in printed and "step 3" in printed


def test_a_folder_without_a_state_file(tmp_path, checkpoint):
    saved(tmp_path / "bert_model.ckpt", w=1.0)
    (tmp_path / "checkpoint").unlink()
    assert checkpoint("list", tmp_path)[1]["checkpoint"] == str(tmp_path / "bert_model.ckpt")
    status, message = checkpoint("list", tmp_path / "nothing")
    assert status == 2 and "no checkpoint at" in message


def test_diff_names_each_kind_of_change(tmp_path, checkpoint):
    same = {"nan": [np.nan, np.inf], "empty": np.zeros((0, 2)), "half": tf.bfloat16.as_numpy_dtype(1)}
    a = saved(tmp_path / "a", **same, gone=1, shape=[1], kind=1, w=[1.0, 2.0], text="a", big=2**60, broke=1.0)
    b = saved(
        tmp_path / "b", **same, new=1, shape=[1, 2], kind=1.0, w=[1.0, 2.5], text="b", big=2**60 + 1, broke=np.nan
    )
    status, report = checkpoint("diff", a, b)
    assert status == 1
    assert {row["name"]: (row["change"], row.get("largest_difference")) for row in report["variables"]} == {
        "gone": ("missing", None),
        "new": ("added", None),
        "shape": ("reshaped", None),
        "kind": ("retyped", None),
        "w": ("changed", 0.5),
        "big": ("changed", 1),
        "text": ("changed", None),
        "broke": ("changed", None),
    }


@pytest.mark.parametrize(
    "options, status", [("", 1), ("--atol 0.4", 1), ("--atol 0.5", 0), ("--rtol 0.25", 0), ("--ignore ^w$", 0)]
)
def test_the_tolerance_sets_the_exit_status(tmp_path, checkpoint, options, status):
    a, b = saved(tmp_path / "a", w=[1.0, 2.0], v=1), saved(tmp_path / "b", w=[1.0, 2.5], v=1)
    assert checkpoint("diff", a, b, *options.split())[0] == status


def test_rename_writes_a_folder_that_restores(tmp_path, checkpoint):
    with tf.Graph().as_default(), tf.Session() as session:
        halves = tf.fixed_size_partitioner(2)
        tf.get_variable("old/table", [4], tf.float64, tf.constant_initializer(7), partitioner=halves)
        session.run(tf.global_variables_initializer())
        source = tf.train.Saver().save(session, str(tmp_path / "model.ckpt-7"))
    assert checkpoint("rename", source, f"{tmp_path}/out/", "--replace", "^old/(.*)", r"new/\1")[0] == 0
    with tf.Graph().as_default(), tf.Session() as session:
        table = tf.get_variable("new/table", [4], tf.float64, partitioner=halves)
        tf.train.Saver().restore(session, tf.train.latest_checkpoint(str(tmp_path / "out")))
        assert session.run(tf.convert_to_tensor(table)).tolist() == [7, 7, 7, 7]


def test_an_object_based_checkpoint_with_an_iterator_survives_rename(tmp_path, checkpoint):
    rows = iter(tf2.data.Dataset.range(5))
    source = tf2.train.Checkpoint(w=tf2.Variable(3.0), rows=rows).write(str(tmp_path / "a"))
    assert checkpoint("rename", source, tmp_path / "b", "--replace", "^w/", "v/")[0] == 0
    restored = tf2.Variable(0.0)
    tf2.train.Checkpoint(w=restored).read(str(tmp_path / "b")).expect_partial()
    assert restored.numpy() == 3
    assert checkpoint("verify", tmp_path / "b")[0] == 0


@pytest.mark.parametrize(
    "target, rule, cause",
    [
        ("a", ("x", "z"), "never overwritten"),
        ("b", ("x", "y"), "would both be named y"),
        ("b", ("q", "z"), "matches no variable"),
        ("b", ("(", "z"), "not valid"),
        ("b", ("x", r"\2"), "not valid"),
        ("b", ("x", ""), "empty name"),
    ],
)
def test_rename_refuses_and_writes_nothing(tmp_path, checkpoint, target, rule, cause):
    source = saved(tmp_path / "a", x=1, y=2)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, message = checkpoint("rename", source, tmp_path / target, "--replace", *rule)
    assert status == 2 and cause in message
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_verify_names_what_is_not_finite(tmp_path, checkpoint):
    assert checkpoint("verify", OLD_MODEL_DIR)[0] == 0
    status, report = checkpoint("verify", saved(tmp_path / "a", fine=[1.0], bad=[1.0, np.nan, np.inf], text="x"))
    assert status == 1
    assert report["faults"] == [{"name": "bad", "fault": "bad has NaN or infinity in 2 of 3 values"}]


@pytest.mark.parametrize("file", ["model.ckpt-4.index", "model.ckpt-4.data-00000-of-00001"])
def test_verify_finds_a_cut_file(tmp_path, checkpoint, file):
    folder = shutil.copytree(OLD_MODEL_DIR, tmp_path / "m")
    (folder / file).write_bytes((folder / file).read_bytes()[:-3])
    status, report = checkpoint("verify", folder)
    assert status == 1 and "cannot be read" in report["faults"][0]["fault"]
