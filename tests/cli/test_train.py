import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow.compat.v1 as tf

from legacy_train.cli.main import main
from tests import processes, toy

MODULE = processes.PROGRAMS / "my_model.py"
OWN = [f"--model_fn={MODULE}:model_fn", f"--input_fn={MODULE}:input_fn", "--batch_size=16"]


def train(*flags):
    done = processes.legacy_train("train", *flags)
    assert done.returncode == 0, done.stderr[-3000:]
    return done


def changed(before, after):
    one, other = (tf.train.load_checkpoint(str(path)) for path in (before, after))
    shared = (name for name in one.get_variable_to_shape_map() if other.has_tensor(name))
    return {name for name in shared if not np.array_equal(one.get_tensor(name), other.get_tensor(name))}


def test_demo(tmp_path):
    demo = Path(__file__).parents[2] / "examples" / "demo.py"
    done = subprocess.run([sys.executable, demo, tmp_path], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr[-3000:]
    accuracies = toy.scalars(tmp_path / "model/eval", "accuracy")
    assert [step for step, _ in accuracies] == [450, 900, 1125] and accuracies[-1][1] >= 0.97
    weights = {
        name for name in changed(tmp_path / "model", tmp_path / "fine-tuned") if name.endswith(("kernel", "gamma"))
    }
    assert weights == {"dense/kernel"}
    assert int(re.search(r"(\d+) of 360", done.stdout)[1]) >= 345 and "\x1b" not in done.stdout


def test_own_model_resumes_exports_and_cleans(tmp_path):
    folder = tmp_path / "m"
    flags = [*OWN, f"--model_dir={folder}", "--epochs_between_evals=2"]
    hooks = "--hooks=LoggingTensorHook,examplespersecondhook,ProfilerHook"
    first = train(*flags, "--train_epochs=3", hooks)
    assert "step = 1, loss = " in first.stderr and "examples/sec" in first.stderr and list(folder.glob("timeline-*"))

    again = train(*flags, "--train_epochs=30", "--max_train_steps=22", f"--export_dir={folder}/export")
    assert [step for step, _ in toy.scalars(folder / "eval", "loss")] == [8, 12, 20, 22]
    served = tf.saved_model.load_v2(again.stdout.split("exported: ")[1].strip()).signatures["serving_default"]
    assert served(point=tf.zeros([3, 2]))["output"].shape == (3, 2)

    (folder / "notes.txt").write_text("mine")
    train(*flags, "--clean", "--stop_threshold=0", '--params={"units": 7}')
    assert [step for step, _ in toy.scalars(folder / "eval", "loss")] == [8]
    assert (folder / "notes.txt").exists() and not (folder / "export").exists()
    assert tf.train.load_variable(str(folder), "fully_connected/biases").shape == (7,)


def test_patience_best_export_other_settings_and_a_new_vocabulary(tmp_path):
    (tmp_path / "old").write_text("a\nb\n")
    (tmp_path / "new").write_text("c\nb\na\n")

    def flags(folder, vocabulary):
        code = [f"--model_fn={MODULE}:gets_worse", f"--input_fn={MODULE}:words", "--hparams", "--ebe=1", "--patience=2"]
        return [*code, f"--md={tmp_path / folder}", "--params", json.dumps({"vocabulary": str(tmp_path / vocabulary)})]

    first = train(*flags("m", "old"), f"--export_dir={tmp_path}/export", "--export_best")
    assert [step for step, _ in toy.scalars(tmp_path / "m/eval", "loss")] == [1, 2, 3, 4]
    [best] = tmp_path.glob("export/best/*/variables")
    assert tf.train.load_variable(str(best / "variables"), "global_step") == 2 and "finished" not in first.stdout

    again = train(*flags("m", "new"))
    assert "was finished already" in again.stdout and re.search("vocabulary was .*old' and is .*new'", again.stderr)
    [run] = json.loads(processes.legacy_train("report", "--json", tmp_path / "m").stdout)["runs"]
    assert run["settings"]["vocabulary"].endswith("old")
    assert run["metrics"]["eval/loss"] == {"last": 2, "last_step": 4, "best": 0, "best_step": 2}

    table = "input_layer/word_embedding/embedding_weights"
    tuning = [
        *flags("tuned", "new"),
        f"--pmcp={tmp_path}/m",
        f"--changed_vocabulary={table},{tmp_path}/old,{tmp_path}/new",
    ]
    refused = processes.legacy_train("train", *tuning, "--fine_tune")
    assert refused.returncode == 2 and "several layers: hidden/dense, top/dense" in refused.stderr
    train(*tuning, "--fine_tune", "--last_layer=^top/dense/")
    old, new = (tf.train.load_variable(str(tmp_path / name), table).tolist() for name in ("m", "tuned"))
    assert new == [[0, 0], old[1], old[0]]


def test_terminal_gets_a_table(tmp_path):
    ours, theirs = pty.openpty()
    command = [*processes.COMMAND, "train", f"--model_dir={tmp_path}", "--train_epochs=1"]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env={**os.environ, "TERM": "xterm"}) as job:
        os.close(theirs)
        shown = b""
        while b"\xe2\x94\x98" not in shown:  # the table's last corner
            shown += os.read(ours, 4096)
    os.close(ours)
    assert job.returncode == 0 and re.search(r"│\s+1 │\s+1 │\s+45 │", shown.decode())


def test_wrong_model_fn_is_found_before_anything_is_removed(tmp_path):
    before = sorted(os.listdir(toy.model(tmp_path).train(toy.one_epoch).model_dir))
    done = processes.legacy_train(
        "train", *OWN, f"--model_fn={MODULE}:fails_in_evaluation", f"--md={tmp_path}", "--clean"
    )
    assert done.returncode == 2 and re.search(
        r"evaluation graph failed \(.*my_model.py, line \d+\): KeyError", done.stderr
    )
    assert "Traceback" not in done.stderr and sorted(os.listdir(tmp_path)) == before


def test_clean_refuses_a_folder_that_holds_no_model(tmp_path):
    (tmp_path / "checkpoint").write_text("a list of mine")
    (tmp_path / "thesis.tex").write_text("years of work")
    done = processes.legacy_train("train", f"--model_dir={tmp_path}", "--clean")
    assert done.returncode == 2 and "not a model folder" in done.stderr and len(os.listdir(tmp_path)) == 2


@pytest.mark.parametrize(
    "flags, cause",
    [
        ("--train_epoch=3", "train_epoch"),
        ("--epochs_between_evals=0", "epochs_between_evals"),
        ("--batch_size=many", "batch_size"),
        ("--hooks=Nope", "Choose from"),
        ("--model_fn=a:b", "needs --input_fn"),
        ("--model_fn=absent.py:f --input_fn=absent.py:g", "no file absent.py"),
        ("--model_fn=module --input_fn=a:b", "module:name"),
        ("--eval_only --clean --model_dir=m", "contradict"),
        ("--worker_hosts=a:1,b:1", "--task_index"),
        ("--params=[1]", "JSON object"),
        ("--patience=1 --best_metric=auc", "--best_is"),
        ("--pmcp=m --changed_vocabulary=a,b", "must look like"),
        ("stray", "unexpected argument"),
    ],
)
def test_bad_flags(capsys, flags, cause):
    assert main(["train", *flags.split()]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("args", [["--help"], ["train", "--help"], ["launch", "--help"]])
def test_help_imports_no_tensorflow(args):
    done = processes.legacy_train(*args, PYTHONPROFILEIMPORTTIME="1")
    assert done.returncode == 0 and "usage: legacy-train" in done.stdout and "tensorflow" not in done.stderr
