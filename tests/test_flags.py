import subprocess
import sys

import pytest
import tensorflow.compat.v1 as tf
from absl.flags import FlagValues

from legacy_train import flags

REWRITE = "--dtype fp16 --fp16_implementation graph_rewrite"


@pytest.fixture
def parse():
    values = FlagValues()
    flags.define_flags(values)
    flags.define_flags(values)
    return lambda words: flags.parse_flags(["train.py", *words.split()], values)


def test_each_parse_starts_from_the_defaults(parse):
    for words, dtype, scale in [
        ("--dtype fp16 --loss_scale dynamic", tf.float16, "dynamic"),
        ("--dtype fp16", tf.float16, 128),
        ("--loss_scale 0.5", tf.float32, 0.5),
        (REWRITE, tf.float32, 128),
        ("--dtype=bf16", tf.bfloat16, 1),
        ("", tf.float32, 1),
    ]:
        parsed = parse(words)
        assert (flags.get_tf_dtype(parsed), flags.get_loss_scale(parsed)) == (dtype, scale)
    assert flags.get_loss_scale(parse("--dtype fp16"), default_for_fp16="dynamic") == "dynamic"


@pytest.mark.parametrize(
    "words",
    ["--dtype int8", "--fp16_implementation graph_rewrite", "--unknown", "stray"]
    + [f"--loss_scale {value}" for value in ("abc", 0, -1, "nan", "inf")],
)
def test_mistakes_exit_with_a_message(parse, words):
    with pytest.raises(SystemExit, match=words.split()[0].lstrip("-")):
        parse(words)


def test_graph_rewrite_is_set_on_a_copy_and_warns_without_a_gpu(parse, caplog):
    given = tf.ConfigProto(inter_op_parallelism_threads=3)
    assert flags.get_session_config(parse("--dtype fp16"), given) == given
    config = flags.get_session_config(parse(REWRITE), given)
    rewrites = config.graph_options.rewrite_options
    assert rewrites.auto_mixed_precision == rewrites.ON and config.inter_op_parallelism_threads == 3 and config != given
    assert ("needs a GPU" in caplog.text) == (not tf.config.list_physical_devices("GPU"))


def test_importing_defines_no_flag_and_parsing_loads_no_tensorflow():
    program = """
import sys
from legacy_train import flags
from legacy_train.cli.main import main
assert "dtype" not in flags.FLAGS
assert main(["train", "--dtype=int8"]) == main(["train", "--loss_scale=abc"]) == 2 and main(["train", "--help"]) == 0
flags.define_flags()
assert flags.parse_flags().dtype == "bf16" and "tensorflow" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", program, "--dtype=bf16"], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0 and "--loss_scale" in done.stdout, done.stderr
