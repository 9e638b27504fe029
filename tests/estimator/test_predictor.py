from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import legacy_train
from tests import toy


def test_threads_see_the_old_weights_or_the_new(tmp_path):
    model = toy.model(tmp_path).train(toy.one_epoch)
    old = toy.X @ model.get_variable_value("weights")
    with legacy_train.Predictor(model, toy.serving_input) as predict, ThreadPoolExecutor(4) as pool:
        assert not predict.refresh()
        new = toy.X @ model.train(toy.one_epoch).get_variable_value("weights")
        np.testing.assert_allclose(predict(toy.X.tolist())["y"], old, atol=1e-5)
        answers = pool.map(lambda _: predict({"input": toy.X})["y"], range(2000))
        assert predict.refresh() and predict.checkpoint_path == model.latest_checkpoint()
        assert all(np.allclose(y, old, atol=1e-5) or np.allclose(y, new, atol=1e-5) for y in answers)
        np.testing.assert_allclose(predict(toy.X)["y"], new, atol=1e-5)


def test_mistakes_are_named(tmp_path):
    model = toy.model(tmp_path)
    with pytest.raises(ValueError, match="no checkpoint"):
        legacy_train.Predictor(model, toy.serving_input)
    with legacy_train.Predictor(model.train(toy.one_epoch), toy.serving_input) as predict:
        with pytest.raises(ValueError, match=r"needs the inputs \['input'\]"):
            predict({"x": toy.X})
        with pytest.raises(ValueError, match="shape"):
            predict(toy.X[:, :2])
    with pytest.raises(RuntimeError, match="closed"):
        predict(toy.X)
