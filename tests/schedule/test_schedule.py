import random

import pytest
import tensorflow.compat.v1 as tf

from legacy_train import epoch_cycles, run_schedule
from tests import toy


def test_epoch_cycles():
    assert epoch_cycles(25, 10) == [10, 10, 5]
    rng = random.Random(0)
    for total, between in ((rng.randrange(60), rng.randrange(1, 20)) for _ in range(200)):
        cycles = epoch_cycles(total, between)
        assert sum(cycles) == total and set(cycles[:-1]) <= {between} and all(0 < n <= between for n in cycles)
    with pytest.raises(ValueError, match="epochs_between_evals"):
        epoch_cycles(5, 0)


def steps(cycles):
    return [(cycle.epochs, cycle.global_step) for cycle in cycles]


def test_kept_sessions_give_the_same_results_with_fewer_builds(tmp_path):
    asked = []

    def shuffled(num_epochs):
        asked.append(num_epochs)
        return toy.one_epoch().shuffle(4).repeat(num_epochs)

    def run(keep):
        model = toy.model(tmp_path / str(keep), tf_random_seed=1)
        cycles = run_schedule(model, shuffled, toy.one_epoch, 7, 2, eval_steps=3, keep_sessions=keep)
        assert [step for step, _ in toy.scalars(model.eval_dir(), "loss")] == [8, 16, 24, 28]
        return cycles, model.get_variable_value("weights").tolist()

    assert run(False) == run(True)
    assert asked == [2, 2, 2, 1, 2, 1]


@pytest.mark.parametrize("keep", [False, True])
@pytest.mark.parametrize("step", [5, 13])
def test_rerun_goes_on_from_the_interrupted_cycle(tmp_path, step, keep):
    def run(epochs, **options):
        model = toy.model(tmp_path, save_checkpoints_steps=2)
        return steps(run_schedule(model, toy.one_epoch, toy.one_epoch, epochs, 2, keep_sessions=keep, **options))

    with pytest.raises(toy.Interrupt):
        run(5, train_hooks=[toy.InterruptAt(step)])
    assert run(5) == run(5) == [(2, 8), (2, 16), (1, 20)]
    assert run(6)[3:] == [(1, 24)]
    assert [step for step, _ in toy.scalars(tmp_path / "eval", "loss")] == [8, 16, 20, 24]


def test_interrupted_evaluation_repeats_no_training(tmp_path):
    def unknown_length():
        return toy.one_epoch().filter(lambda x, y: True)

    with pytest.raises(toy.Interrupt):
        run_schedule(toy.model(tmp_path), unknown_length, toy.one_epoch, 1, eval_hooks=[toy.InterruptAt(4)])
    assert steps(run_schedule(toy.model(tmp_path), unknown_length, toy.one_epoch, 1)) == [(1, 4)]


@pytest.mark.parametrize("cycle", [1, 2])
@pytest.mark.parametrize("moment", ["after the last save", "after the call"])
def test_exact_resume_repeats_no_cycle_that_was_cut_off_at_its_end(tmp_path, cycle, moment):
    class InterruptAtEnd(tf.train.SessionRunHook):
        def end(self, session):
            if moment == "after the last save" and session.run(tf.train.get_global_step()) == 4 * cycle:
                raise toy.Interrupt

    model = toy.model(tmp_path / "broken", exact_resume=True)
    train = model.train

    def train_and_interrupt(*args, **options):
        if train(*args, **options).get_variable_value("global_step") == 4 * cycle:
            raise toy.Interrupt

    model.train = train_and_interrupt
    with pytest.raises(toy.Interrupt):
        run_schedule(model, toy.one_epoch, toy.one_epoch, 3, train_hooks=[InterruptAtEnd()])
    resumed, unbroken = (
        run_schedule(toy.model(tmp_path / name, exact_resume=True), toy.one_epoch, toy.one_epoch, 3)
        for name in ("broken", "unbroken")
    )
    assert steps(resumed) == [(1, 4), (1, 8), (1, 12)]
    assert resumed == unbroken


def test_limits(tmp_path):
    def run(folder, epochs=50, **options):
        return run_schedule(toy.model(tmp_path / folder), toy.one_epoch, toy.one_epoch, epochs, 2, **options)

    assert steps(run("cut", max_train_steps=11)) == [(2, 8), (2, 11)]
    assert steps(run("cut", max_train_steps=16)) == [(2, 8), (2, 16)]
    assert steps(run("cut", epochs=0)) == [(0, 16)]
    good = run("good", stop_threshold=0.5, keep_sessions=True)
    assert good[-2].metrics["accuracy"] < 0.5 <= good[-1].metrics["accuracy"]
    assert run("good", stop_threshold=0.5) == good
    with pytest.raises(ValueError, match="needs the metric 'auc'"):
        run("good", stop_threshold=0.5, stop_metric="auc")


@pytest.mark.parametrize("fields", ['"cycles": 3', '"cycles": [[1]]', '"cycles": [{"epochs": 1}]', '"first_step": "a"'])
def test_a_record_of_the_wrong_shape_is_named(tmp_path, fields):
    (tmp_path / "schedule.json").write_text(f'{{"format_version": 1, {fields}}}')
    with pytest.raises(ValueError, match="schedule.json is damaged"):
        run_schedule(toy.model(tmp_path), toy.one_epoch, toy.one_epoch, 1)


def test_the_lines_that_people_grep(tmp_path, caplog):
    with caplog.at_level("INFO", "tensorflow"):
        run_schedule(toy.model(tmp_path), toy.one_epoch, toy.one_epoch, 3, stop_when=lambda cycles: len(cycles) == 2)
    assert "Using config: {" in caplog.text
    assert caplog.text.count("Starting evaluation at 2") == caplog.text.count("Finished evaluation at 2") == 2


def test_first_stored_format_opens(tmp_path):
    model = toy.model(tmp_path).train(toy.one_epoch)
    (tmp_path / "schedule.json").write_text(
        '{"format_version": 1, "first_step": 0, "trained": null,'
        ' "cycles": [{"epochs": 1, "global_step": 4, "metrics": {"loss": 1.0}}]}'
    )
    assert steps(run_schedule(model, toy.one_epoch, toy.one_epoch, 2)) == [(1, 4), (1, 8)]
    (tmp_path / "schedule.json").write_text('{"format_version": 99}')
    with pytest.raises(ValueError, match="newer legacy-train"):
        run_schedule(model, toy.one_epoch, toy.one_epoch, 2)
