"""Nothing of the user's is deleted, whatever it is called and wherever a link leads."""

import os

import pytest

from legacy_train import estimator
from legacy_train.storage import cleaning
from tests import toy

HEX = "0123456789abcdef" * 2
USERS = [
    "fold-1_temp/scores.csv",
    "fold-2_temp/part-00000-of-00001.index",
    "sensor-3_temp",
    "model.ckpt-7_temp/notes.txt",
    "other.ckpt-5.index.tempstate123",
    f"mine.meta.tmp{HEX}",
    "input_position/notes.txt",
    "damaged/car.jpg",
    "evaluation_owed.json",
]
LEFTOVERS = [
    "model.ckpt-9_temp/part-00000-of-00001.data-00000-of-00001.tempstate42",
    f"model.ckpt-9_temp_{HEX}/part-00000-of-00001.index",
    "model.ckpt-9.index.tempstate42",
    "model.ckpt-9.meta.tmp-partial",
    f"checkpoint.tmp{HEX}",
]


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("mine")


def present(folder, names):
    return [name for name in names if (folder / name).exists()]


@pytest.mark.parametrize("exact_resume", [False, True])
def test_training_removes_its_own_leftovers_only(tmp_path, exact_resume):
    write(tmp_path, *USERS, *LEFTOVERS)
    toy.model(tmp_path, exact_resume=exact_resume).train(toy.one_epoch)
    assert present(tmp_path, USERS + LEFTOVERS) == USERS


@pytest.mark.parametrize("removed", [1, 2])
def test_a_half_removed_input_position_is_no_damage(tmp_path, monkeypatch, removed):
    unlink, gone = os.unlink, []

    def interrupted(path):
        unlink(path)
        gone.extend([path] * ("input_position" in str(path)))
        if len(gone) == removed:
            raise toy.Interrupt

    with monkeypatch.context() as patch, pytest.raises(toy.Interrupt):
        patch.setattr(os, "unlink", interrupted)
        toy.model(tmp_path, exact_resume=True).train(toy.one_epoch)
    assert toy.step_of(toy.model(tmp_path, exact_resume=True).train(toy.one_epoch)) == 8
    assert not (tmp_path / "input_position").exists()


def test_leftovers_of_a_saver_hook_go_by_its_own_basename(tmp_path):
    write(tmp_path, "net-9_temp/part-00000-of-00001.index", "fold-9_temp/part-00000-of-00001.index")
    hook = estimator.CheckpointSaverHook(str(tmp_path), save_steps=100, checkpoint_basename="net")
    toy.model(tmp_path).train(toy.one_epoch, [hook])
    assert [path.name for path in tmp_path.glob("*_temp")] == ["fold-9_temp"]


def test_training_follows_no_link(tmp_path):
    write(tmp_path, "outside/part-00000-of-00001.index")
    (tmp_path / "model").mkdir()
    (tmp_path / "model/model.ckpt-9_temp").symlink_to(tmp_path / "outside")
    toy.model(tmp_path / "model").train(toy.one_epoch)
    assert (tmp_path / "model/model.ckpt-9_temp/part-00000-of-00001.index").exists()


def test_pruning_exports_follows_no_link(tmp_path):
    outside = ["served/saved_model.pb", "vocabularies/words.txt"]
    write(tmp_path, *outside, "export/1600000000/saved_model.pb")
    (tmp_path / "export/1500000000").symlink_to(tmp_path / "served")
    (tmp_path / "export/1600000000/assets").symlink_to(tmp_path / "vocabularies")
    model = toy.model(tmp_path / "model").train(toy.one_epoch)
    exporter = estimator.LatestExporter("latest", toy.serving_input, exports_to_keep=1)
    exporter.export(model, tmp_path / "export", None, {}, False)
    assert present(tmp_path, [*outside, "export/1500000000", "export/1600000000"]) == [*outside, "export/1500000000"]


def test_cleaning_leaves_the_users_files_and_all_behind_links(tmp_path):
    outside = ["serving/1700000000/saved_model.pb", "logs/events.out.tfevents.1"]
    folder = tmp_path / "model"
    toy.model(folder).train(toy.one_epoch).evaluate(toy.one_epoch)
    write(tmp_path, *outside)
    write(folder, *USERS, *LEFTOVERS, "schedule.json")
    (folder / "export").mkdir()
    (folder / "export/production").symlink_to(tmp_path / "serving")
    (folder / "eval_linked").symlink_to(tmp_path / "logs")
    cleaning.remove_model(str(folder))
    assert present(tmp_path, outside) == outside and present(folder, USERS) == USERS
    kept = {name.partition("/")[0] for name in USERS} | {"schedule.json", "export", "eval_linked"}
    assert {path.name for path in folder.iterdir()} == kept


def test_cleaning_removes_checkpoints_that_were_set_aside(tmp_path):
    write(tmp_path, "graph.pbtxt", "damaged/model.ckpt-8.index", "damaged/again/model.ckpt-8.meta")
    cleaning.remove_model(str(tmp_path))
    assert not list(tmp_path.iterdir())
