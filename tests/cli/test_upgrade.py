"""This process has no layer, so what loads here loads in a plain TensorFlow."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import tensorflow.compat.v1 as tf

from legacy_train.cli.main import main
from tests.oracle.kit import floats

OLD = Path(__file__).parents[1] / "data" / "old_graphs"
RECORDED = Path(__file__).parents[1] / "oracle" / "results" / "tf1_old_graphs.json"


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_folder_loads_with_the_old_numbers_and_the_original_stays(tmp_path, capsys):
    before = contents(OLD)
    assert main(["upgrade", str(OLD), str(tmp_path / "new")]) == 0
    assert "rebuilt 1 GatherTree" in capsys.readouterr().out
    assert contents(OLD) == before
    assert contents(tmp_path / "new").keys() == before.keys()
    expected = json.loads(RECORDED.read_text())["session_loader"]
    with tf.Session(graph=tf.Graph()) as session:
        tf.saved_model.load(session, ["serve"], str(tmp_path / "new" / "saved_model"))
        for name in "beams", "hashed", "in_function":
            got = session.run(f"{name}:0", {"images:0": floats("images", (1, 3, 3, 3))})
            np.testing.assert_allclose(got, expected[name], rtol=1e-4)
    with tf.Session(graph=tf.Graph()) as session:
        prefix = str(tmp_path / "new" / "batch_norm")
        tf.train.import_meta_graph(prefix + ".meta").restore(session, prefix)
        session.run("train")


def test_a_text_graph_stays_text_and_a_second_upgrade_changes_nothing(tmp_path, capsys):
    graph = tf.MetaGraphDef.FromString((OLD / "batch_norm.meta").read_bytes()).graph_def
    (tmp_path / "old.pbtxt").write_text(str(graph), encoding="utf-8-sig", newline="\r\n")
    assert main(["upgrade", str(tmp_path / "old.pbtxt"), str(tmp_path / "a.pbtxt")]) == 0
    assert "dropped the recorded shapes of 1 FusedBatchNormGradV3" in capsys.readouterr().out
    assert main(["upgrade", "--json", str(tmp_path / "a.pbtxt"), str(tmp_path / "b.pbtxt")]) == 0
    assert json.loads(capsys.readouterr().out) == {str(tmp_path / "b.pbtxt"): []}
    assert (tmp_path / "b.pbtxt").read_text().startswith("node {")


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("old/batch_norm", "new", "give .*batch_norm.meta"),
        ("old/lambda.h5", "new", "Keras file"),
        ("old/batch_norm.meta", "cut.meta", "exists already"),
        ("old", "old/new", "is inside"),
        ("cut.meta", "new", "is not a GraphDef"),
        ("forest.pb", "new", "TreePredictionsV4"),
        ("empty", "new", "holds no graph"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_nothing(old, new, cause, tmp_path, capsys):
    shutil.copytree(OLD, tmp_path / "old")
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.meta").write_bytes((OLD / "batch_norm.meta").read_bytes()[:5000])
    forest = tf.GraphDef(node=[tf.NodeDef(name="trees", op="TreePredictionsV4")])
    (tmp_path / "forest.pb").write_bytes(forest.SerializeToString())
    before = sorted(tmp_path.rglob("*"))
    assert main(["upgrade", str(tmp_path / old), str(tmp_path / new)]) == 2
    assert re.search(cause, capsys.readouterr().err)
    assert sorted(tmp_path.rglob("*")) == before
