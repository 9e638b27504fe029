"""The job that wrote tests/data/format_1, and the objects in its pickle. Run as a module, it writes them."""

import pickle
import sys
from pathlib import Path

import legacy_train
from legacy_train import estimator
from tests import toy


def shuffled():
    return toy.one_epoch().unbatch().shuffle(16, seed=3).batch(4)


def schedule(folder, **options):
    model = toy.model(folder, save_checkpoints_steps=3, keep_checkpoint_max=2, exact_resume=True)
    return model, legacy_train.run_schedule(model, shuffled, toy.one_epoch, 5, 2, **options)


def objects():
    model = toy.model("pickled", tf_random_seed=7).train(toy.one_epoch)
    return {
        "estimator": model,
        "function": estimator.train_and_evaluate,
        "train_spec": estimator.TrainSpec(toy.endless, 6),
        "eval_spec": estimator.EvalSpec(toy.one_epoch, exporters=estimator.BestExporter("b", toy.serving_input)),
        "warm_start": estimator.WarmStartSettings("source", ["a"]),
        "cycle": legacy_train.Cycle(1, 4, {"loss": 0.5}),
        "modes": estimator.ModeKeys,
        "spec": estimator.EstimatorSpec,
        "history": legacy_train.measure.TimeHistory(4),
    }


if __name__ == "__main__":
    target = Path(sys.argv[1])
    try:
        schedule(target / "model", train_hooks=[toy.InterruptAt(13)])
    except toy.Interrupt:
        (target / "objects.pickle").write_bytes(pickle.dumps(objects()))
