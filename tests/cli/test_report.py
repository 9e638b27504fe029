import html.parser
from pathlib import Path

import pytest
import tensorflow.compat.v1 as tf
import tensorflow.compat.v2 as tf2

from legacy_train.cli.main import main
from tests import toy

ODD = '<script>"$\\frac$"&\x1b[2J'


def write(folder, tag, points, suffix=""):
    """Points are (step, value, time)."""
    folder.mkdir(exist_ok=True)
    path = folder / f"events.out.tfevents.1.host{suffix}"
    with tf.io.TFRecordWriter(str(path)) as writer:
        for step, value, time in points:
            summary = tf.Summary(value=[tf.Summary.Value(tag=tag, simple_value=value)])
            writer.write(tf.Event(step=step, wall_time=time, summary=summary).SerializeToString())
    return path


def rows(capsys, *args):
    assert main(["report", *map(str, args)]) == 0
    return [line.split() for line in capsys.readouterr().out.splitlines()]


def test_curves_and_speed_survive_a_restart_and_a_torn_file(tmp_path, capsys):
    torn = write(tmp_path, "loss", [(0, 7, 0), (10, 9, 2), (20, 5, 4)])
    torn.write_bytes(torn.read_bytes()[:-3])
    write(tmp_path, "loss", [(10, 3, 2), (20, float("nan"), 4), (30, 0, 100)], "2")
    with tf2.summary.create_file_writer(str(tmp_path / "validation")).as_default():
        tf2.summary.scalar("score", 0.5, step=3)
        tf2.summary.flush()
    found = rows(capsys, tmp_path)
    assert ["Speed:", "5"] in [row[:2] for row in found]
    assert ["loss", ".", "0-30", "0", "0", "7", "█▄!▁"] in found
    assert ["score", "validation", "3-3", "0.5", "0.5", "0.5", "▁"] in found


@pytest.mark.parametrize("columns", [80, 100])
def test_runs_come_first_and_nothing_wraps_in_a_terminal(tmp_path, capsys, monkeypatch, columns):
    for name, best in ("a", 0.75), ("b", 0.5):
        write(tmp_path / name, "OptimizeLoss/gradient_norm/" + "long_name/" * 9, [(i, -1e-7 * i, i) for i in range(99)])
        write(tmp_path / name / "eval", "accuracy", [(1000000, best, 1), (2000000, 0.25, 2)])
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert main(["report", str(tmp_path / "a"), str(tmp_path / "b")]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split() for line in lines[1:3]] == [
        ["a", "eval/accuracy", "0.25", "0.75", "1000000"],
        ["b", "eval/accuracy", "0.25", "0.5", "1000000"],
    ]
    assert max(map(len, lines)) <= columns
    assert [line[:3] for line in lines if line.startswith(("acc", "Opt"))] == ["acc", "Opt"] * 2


def test_checkpoints_and_exports_new_and_old(tmp_path, capsys):
    model = toy.model(tmp_path, save_checkpoints_steps=5).train(toy.endless, steps=10)
    export = Path(model.export_saved_model(tmp_path / "export", toy.serving_input).decode())
    firsts = [row[0] for row in rows(capsys, tmp_path, Path(__file__).parents[1] / "data/model_dir_1_15") if row]
    assert [name for name in firsts if "ckpt" in name] == [f"model.ckpt-{step}" for step in (0, 5, 10, 4)]
    assert [name for name in firsts if name.startswith("export")] == [f"export/{export.name}"]


def test_commands_in_the_manual(tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs/report.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    for name in ("model", "fine_tuned"):
        write(tmp_path / name, "loss", [(1, 1, 1)])
    for line in manual.splitlines():
        if line.startswith("legacy-train report"):
            rows(capsys, *line.split()[2:])
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (page.count("<img"), page.count("<li>")) == (1, 2)


def test_tags_and_paths_stay_text(tmp_path, capsys):
    folder, page = tmp_path / "<b>[run]", tmp_path / "out/report.html"
    write(folder, ODD, [(1, 1, 1), (2, float("inf"), 2)])
    assert not any("\x1b" in word for row in rows(capsys, folder) for word in row)
    rows(capsys, folder, "--html", page)
    tags, texts, parser = [], [], html.parser.HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, attrs: tags.append((tag, dict(attrs))), texts.append
    parser.feed(page.read_text(encoding="utf-8"))
    assert not {"script", "b", "link"} & {tag for tag, _ in tags}
    assert [attrs["src"][:18] for _, attrs in tags if "src" in attrs] == ["data:image/svg+xml"]
    assert ODD in texts and str(folder) in texts


@pytest.mark.parametrize(
    "args, message",
    [(["absent"], "not a folder"), (["."], "holds no summaries"), ([".", "--html", "checkpoint"], "ends in .html")],
)
def test_mistakes(tmp_path, monkeypatch, capsys, args, message):
    monkeypatch.chdir(tmp_path)
    assert main(["report", *args]) == 2
    assert message in capsys.readouterr().err
