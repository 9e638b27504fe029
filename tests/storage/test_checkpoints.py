import functools
import os
import shutil

import pytest
import tensorflow.compat.v1 as tf

from tests import toy


@pytest.fixture
def trained(tmp_path):
    return toy.model(tmp_path / "m", save_checkpoints_steps=4).train(toy.endless, steps=8)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("model.ckpt*")}


DAMAGE = {
    "cut": ("data-00000-of-00001", lambda path: path.write_bytes(path.read_bytes()[:10])),
    "changed": ("data-00000-of-00001", lambda path: path.write_bytes(path.read_bytes()[::-1])),
    "index_cut": ("index", lambda path: path.write_bytes(path.read_bytes()[:20])),
    "index_gone": ("index", os.remove),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damaged_checkpoint_is_set_aside(tmp_path, trained, caplog, kind):
    suffix, harm = DAMAGE[kind]
    harm(tmp_path / f"m/model.ckpt-8.{suffix}")
    assert trained.evaluate(toy.one_epoch)["global_step"] == 4
    assert not (tmp_path / "m/damaged").exists()
    assert toy.step_of(trained.train(toy.endless, max_steps=5)) == 5
    assert f"model.ckpt-8.{suffix}" in caplog.text
    assert (tmp_path / "m/damaged/model.ckpt-8.data-00000-of-00001").exists()


def test_no_whole_checkpoint_is_an_error(tmp_path, trained):
    for path in (tmp_path / "m").glob("*.data-*"):
        path.write_bytes(b"")
    before = contents(tmp_path / "m")
    with pytest.raises(tf.errors.DataLossError, match="Every checkpoint"):
        trained.train(toy.one_epoch)
    assert contents(tmp_path / "m") == before


def test_checkpoint_that_does_not_fit_is_no_damage(tmp_path, trained):
    def larger(features, labels, mode):
        tf.get_variable("newcomer", [])
        return toy.model_fn(features, labels, mode)

    before = contents(tmp_path / "m")
    with pytest.raises(tf.errors.NotFoundError, match="newcomer"):
        toy.model(tmp_path / "m", larger).train(toy.one_epoch)
    assert contents(tmp_path / "m") == before


@pytest.mark.parametrize("content", [None, b"", b"\xff\x00 nonsense"])
def test_lost_state_file(tmp_path, trained, caplog, content):
    state = tmp_path / "m/checkpoint"
    state.unlink() if content is None else state.write_bytes(content)
    assert toy.step_of(trained.train(toy.one_epoch)) == 12
    assert "missing or unreadable" in caplog.text


def test_copy_never_deletes_its_source(tmp_path):
    def own_saver(features, labels, mode):
        spec = toy.model_fn(features, labels, mode)
        return spec._replace(scaffold=tf.train.Scaffold(saver=tf.train.Saver(max_to_keep=2)))

    make = functools.partial(toy.model, fn=own_saver, save_checkpoints_steps=2)
    make(tmp_path / "source").train(toy.one_epoch)
    before = contents(tmp_path / "source")
    assert toy.step_of(make(shutil.copytree(tmp_path / "source", tmp_path / "copy")).train(toy.one_epoch)) == 8
    assert contents(tmp_path / "source") == before
    assert sorted(path.name for path in (tmp_path / "copy").glob("*.index")) == [
        "model.ckpt-6.index",
        "model.ckpt-8.index",
    ]


def test_litter_of_a_killed_save_goes_and_users_files_stay(tmp_path, trained):
    (tmp_path / "m/model.ckpt-9_temp").mkdir()
    (tmp_path / "m/notes.tmp").write_text("mine")
    trained.train(toy.one_epoch)
    assert [path.name for path in (tmp_path / "m").glob("*t*mp*")] == ["notes.tmp"]


def test_second_trainer_is_refused(tmp_path):
    class Intruder(tf.train.SessionRunHook):
        def end(self, session):
            with pytest.raises(RuntimeError, match=f"Another trainer .process {os.getpid()}"):
                toy.model(tmp_path).train(toy.one_epoch)

    assert toy.step_of(toy.model(tmp_path).train(toy.one_epoch, [Intruder()]).train(toy.one_epoch)) == 8
