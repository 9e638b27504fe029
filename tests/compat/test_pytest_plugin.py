import subprocess
import sys

import pytest


def run_pytest(folder, expected_mode, *args):
    (folder / "conftest.py").write_text(
        f"import legacy_compat\nassert legacy_compat.installed_mode() == {expected_mode}"
    )
    (folder / "test_old.py").write_text(f"""
import collections

def test_patches_follow_the_mode():
    assert hasattr(collections, "Sequence") == {expected_mode is not None}
""")
    return subprocess.run([sys.executable, "-m", "pytest", "-q", *args], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    "setting, args, mode",
    [
        ("", [], None),
        ("", ["--legacy-tf=1"], 1),
        ("legacy_tf = 2", [], 2),
        ("legacy_tf = 2", ["--legacy-tf", "off"], None),
        ("", ["--legacy-tf=2", "-n", "1"], 2),
    ],
)
def test_installs_before_conftest_only_when_asked(tmp_path, setting, args, mode):
    (tmp_path / "pytest.ini").write_text(f"[pytest]\n{setting}")
    finished = run_pytest(tmp_path, mode, *args)
    assert "1 passed" in finished.stdout, finished.stdout + finished.stderr


def test_a_bad_setting_is_named(tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\nlegacy_tf = yes")
    assert "legacy_tf must be 1, 2 or off, not 'yes'" in run_pytest(tmp_path, None).stderr
