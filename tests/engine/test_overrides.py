"""No shortcut of ours passes over a subclass's override."""

import pytest

from legacy_train import Predictor, estimator, run_schedule
from tests import toy

METHODS = "train evaluate _train_model _train_with_estimator_spec _actual_eval _evaluate_build_graph _evaluate_run"


@pytest.mark.parametrize("name", METHODS.split())
def test_kept_sessions_run_an_override_in_each_cycle(tmp_path, name):
    calls = []

    def counting(self, *args, **kwargs):
        calls.append(name)
        return getattr(estimator.Estimator, name)(self, *args, **kwargs)

    model = type("Mine", (estimator.Estimator,), {name: counting})(toy.model_fn, tmp_path)
    cycles = run_schedule(model, toy.one_epoch, toy.one_epoch, 2, keep_sessions=True)
    assert len(calls) == 2 and [cycle.global_step for cycle in cycles] == [4, 8]


def test_kept_sessions_run_a_method_that_was_assigned(tmp_path):
    model = toy.model(tmp_path)
    evaluate = model.evaluate
    model.evaluate = lambda *args, **kwargs: {**evaluate(*args, **kwargs), "mine": 1}
    [cycle] = run_schedule(model, toy.one_epoch, toy.one_epoch, 1, keep_sessions=True)
    assert cycle.metrics["mine"] == 1


def test_predictor_uses_the_subclasses_choice_of_predictions(tmp_path):
    class Renaming(estimator.Estimator):
        def _extract_keys(self, predictions, predict_keys):
            return {"renamed": predictions["y"]}

    with Predictor(Renaming(toy.model_fn, tmp_path).train(toy.one_epoch), toy.serving_input) as predict:
        assert predict(toy.X).keys() == {"renamed"}


def test_predictor_refuses_an_overridden_predict(tmp_path):
    class Rounding(estimator.Estimator):
        def predict(self, *args, **kwargs):
            return (round(one["y"]) for one in super().predict(*args, **kwargs))

    with pytest.raises(NotImplementedError, match="Rounding overrides predict"):
        Predictor(Rounding(toy.model_fn, tmp_path).train(toy.one_epoch), toy.serving_input)
