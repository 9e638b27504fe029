"""What earlier releases stored opens whole."""

import pickle
import shutil
from pathlib import Path

import pytest

import legacy_train
from legacy_train import estimator
from tests import toy
from tests.programs import format_1

STORED = Path(__file__).parents[1] / "data/format_1"


@pytest.mark.parametrize("keep_sessions", [False, True])
def test_an_interrupted_schedule_resumes_at_its_input_position(tmp_path, keep_sessions):
    folder = shutil.copytree(STORED / "model", tmp_path / "stored")
    assert (folder / "schedule.json").exists() and (folder / "input_position/step-11.json").exists()
    seen = []

    class Steps(estimator.SessionRunHook):
        def after_run(self, run_context, run_values):
            seen.append(1)

    resumed, cycles = format_1.schedule(folder, train_hooks=[Steps()], keep_sessions=keep_sessions)
    whole, expected = format_1.schedule(tmp_path / "whole")
    assert len(seen) == 20 - 11
    assert [(cycle.epochs, cycle.global_step) for cycle in cycles] == [(2, 8), (2, 16), (1, 20)]
    assert [cycle.metrics["loss"] for cycle in cycles] == pytest.approx([one.metrics["loss"] for one in expected], 1e-5)
    assert resumed.get_variable_value("weights") == pytest.approx(whole.get_variable_value("weights"), 1e-5)


def test_pickled_objects_load_and_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stored = pickle.loads((STORED / "objects.pickle").read_bytes())
    assert stored["function"] is estimator.train_and_evaluate
    assert (stored["modes"], stored["spec"]) == (estimator.ModeKeys, estimator.EstimatorSpec)
    assert stored["warm_start"] == estimator.WarmStartSettings("source", ["a"])
    assert stored["cycle"] == legacy_train.Cycle(1, 4, {"loss": 0.5})
    model = stored["estimator"].train(toy.one_epoch, [stored["history"]])
    metrics, [export] = stored["function"](model, stored["train_spec"], stored["eval_spec"])
    assert (model.config.tf_random_seed, metrics["global_step"], stored["history"].epochs[0].steps) == (7, 6, 4)
    assert (tmp_path / export.decode() / "saved_model.pb").exists()
