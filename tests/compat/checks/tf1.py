"""Checks of `--legacy-tf=1`."""

import inspect
import shutil
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.framework import test_util
from tensorflow.python.keras import keras_parameterized, testing_utils
from tensorflow.python.ops import gradient_checker, gradient_checker_v2

import legacy_compat
from tools import coverage_page, tested_names

LOADED_WITH_TENSORFLOW = set(sys.modules)


def test_it_is_1_15(tf_graph):
    assert tf.__version__ == tf.VERSION == tf.version.VERSION == "1.15.5"
    assert tf.placeholder(tf.float32, [2, None]).shape[0].value == 2
    assert tf.Variable(1).dtype._is_ref_dtype
    assert tf.app.flags is tf.flags
    assert hasattr(tf.data.Dataset.range(1), "make_one_shot_iterator")
    assert not hasattr(tf, "optimizers")
    assert not hasattr(tf.compat.v2, "Session")


def test_contrib_loads_on_first_use():
    assert not {name for name in LOADED_WITH_TENSORFLOW if name.startswith(("tf_slim", "legacy_compat.contrib"))}


def test_a_function_and_a_module_can_share_a_name():
    from tensorflow.contrib.framework.python.ops.arg_scope import add_arg_scope

    assert add_arg_scope is tf.contrib.slim.add_arg_scope
    assert tf.contrib.framework.python.ops.arg_scope is tf.contrib.slim.arg_scope


def test_star_imports():
    names = {}
    exec(
        "from tensorflow.contrib.rnn import *\nfrom tensorflow.keras.layers import *\nfrom tensorflow.train import *",
        names,
    )
    assert names["GRUBlockCell"] is tf.contrib.rnn.GRUBlockCell
    assert names["Dense"] is tf.keras.layers.Dense
    assert names["Saver"] is tf.train.Saver


def test_what_cannot_run_imports_and_then_says_why():
    from tensorflow.contrib.tensor_forest.python import tensor_forest
    from tensorflow.contrib.tensor_forest.python.tensor_forest import ForestHParams

    class Mine(ForestHParams):
        pass

    for use in Mine, tensor_forest.RandomForestGraphs, tf.contrib.ffmpeg.decode_audio, tf.keras.utils.multi_gpu_model:
        with pytest.raises(legacy_compat.UnsupportedError, match=r"is not supported by legacy-train\. \w+"):
            use(1)


def test_gast_literals_leave_autograph_working(tf_graph):
    import gast

    assert isinstance(gast.parse("1").body[0].value, gast.Num)
    assert not isinstance(gast.Str("1"), gast.Num)

    def halved_if_large(x):
        return x // 2 if x > 10 else x

    with tf.Session() as session:
        assert session.run(tf.autograph.to_graph(halved_if_large)(tf.constant(30))) == 15


def test_a_removed_data_optimisation_warns():
    with pytest.warns(UserWarning, match="map_vectorization"):
        tf.data.Options().experimental_optimization.map_vectorization.enabled = True


def test_the_convolutional_cell_has_its_old_name(tf_graph):
    from tensorflow.python.keras.layers.convolutional_recurrent import ConvLSTM2DCell, ConvRNN2D

    assert ConvRNN2D(ConvLSTM2DCell(5, (2, 2)))(tf.zeros([1, 2, 4, 4, 3])).shape == (1, 3, 3, 5)


def test_the_coverage_page_is_current():
    assert coverage_page.PAGE.read_text() == coverage_page.page(), "Run: legacy-train run tools/coverage_page.py"


def test_every_public_name_that_we_implement_has_a_test_or_an_exemption():
    untested, exempt = tested_names.ours_without_a_test(), tested_names.exemptions()
    assert sorted(untested - exempt.keys()) == [], "Test these, and run that with: pytest --record-names"
    assert sorted(exempt.keys() - untested) == [], "Remove these from tests/compat/untested.txt"
    assert all(exempt.values())


def test_the_projector(tmp_path, tf_graph):
    from tensorflow.contrib.tensorboard.plugins import projector

    config = projector.ProjectorConfig()
    config.embeddings.add(tensor_name="words")
    projector.visualize_embeddings(tf.summary.FileWriter(str(tmp_path)), config)
    assert "words" in (tmp_path / "projector_config.pbtxt").read_text()


def test_a_profile_is_saved_where_tensorboard_looks(tmp_path):
    from tensorflow.python.eager import profiler

    profiler.save(str(tmp_path), b"trace")
    assert [path.read_bytes() for path in tmp_path.glob("plugins/profile/*/*.xplane.pb")] == [b"trace"]


def test_the_forward_cell_of_a_crf_sums_over_the_previous_tag(tf_graph):
    transitions, scores, before = np.float32([[0, 1], [2, 4]]), np.float32([[1, 3]]), np.float32([[0.5, -1]])
    _, after = tf.contrib.crf.CrfForwardRnnCell(tf.constant(transitions))(tf.constant(scores), tf.constant(before))
    np.testing.assert_allclose(tf.Session().run(after), scores + np.log(np.exp(before) @ np.exp(transitions)), 1e-5)


def test_the_eager_profiler(tmp_path):
    from tensorflow.python.eager import profiler

    with profiler.Profiler(str(tmp_path)), pytest.raises(profiler.ProfilerAlreadyRunningError):
        profiler.start()
    [trace] = tmp_path.glob("plugins/profile/*/*.xplane.pb")
    assert trace.stat().st_size > 0


def test_scipy_optimizer(tf_session):
    pytest.importorskip("scipy")
    point = tf.Variable([3.0, 3.0])
    tf_session.run(point.initializer)
    loss, bounds = tf.reduce_sum(tf.square(point)), {point: ([1, -9], 9)}
    tf.contrib.opt.ScipyOptimizerInterface(loss, var_to_bounds=bounds).minimize()
    assert point.eval() == pytest.approx([1, 0], abs=1e-3)
    tf.contrib.opt.ScipyOptimizerInterface(loss, equalities=[tf.reduce_sum(point) - 4], method="SLSQP").minimize()
    assert point.eval() == pytest.approx([2, 2], abs=1e-3)


class TestOldUtilities(keras_parameterized.TestCase):
    @test_util.run_in_graph_and_eager_modes
    def test_both_modes(self):
        analytic, numeric = gradient_checker_v2.compute_gradient(tf.square, [tf.constant([3.0])])
        self.assertAllClose(analytic, numeric, atol=1e-2)

    @test_util.run_deprecated_v1
    def test_gradient_checker_and_mock(self):
        with self.cached_session(), tf.test.mock.patch.object(tf.contrib.layers, "softmax", tf.square):
            x = tf.constant([3.0])
            self.assertLess(gradient_checker.compute_gradient_error(x, [1], tf.contrib.layers.softmax(x), [1]), 1e-2)
        self.assertIsNot(tf.contrib.layers.softmax, tf.square)

    @keras_parameterized.run_all_keras_modes
    def test_keras_modes(self):
        model = testing_utils.get_small_sequential_mlp(2, 1, 3)
        modes = {"run_eagerly": testing_utils.should_run_eagerly()}
        model.compile("sgd", "mse", experimental_run_tf_function=testing_utils.should_run_tf_function(), **modes)
        self.assertEqual(model.predict(np.ones((4, 3))).shape, (4, 1))


def test_memory_stats(tf_graph):
    stats = tf.contrib.memory_stats
    now, peak, limit = tf.Session().run([stats.BytesInUse(), stats.MaxBytesInUse(), stats.BytesLimit()])
    assert 0 <= now <= peak
    assert limit > 0


def test_small_internals(tf_graph):
    from tensorflow.python import keras
    from tensorflow.python.eager import context, profiler
    from tensorflow.python.estimator import util
    from tensorflow.python.framework import common_shapes

    assert (context.in_graph_mode(), context.in_eager_mode()) == (True, False)
    assert [shape.rank for shape in common_shapes.unknown_shape(tf.unique([1])[0].op)] == [None, None]
    with pytest.raises(profiler.ProfilerNotRunningError):
        profiler.stop()
    layer = tf.keras.layers.Dense(1, dtype="float64")
    assert keras.mixed_precision.experimental.get_layer_policy(layer).name == "float64"
    numbers = tf.data.make_initializable_iterator(tf.data.Dataset.range(5, 6))
    number = numbers.get_next()
    with tf.train.MonitoredSession(hooks=[util.MultiHostDatasetInitializerHook([numbers.initializer])]) as session:
        assert session.run(number) == 5


def test_load_dataset_reads_the_local_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    datasets = tf.contrib.learn.datasets
    for load in datasets.mnist.load_mnist, lambda: datasets.load_dataset("mnist"):
        with pytest.raises(FileNotFoundError, match="MNIST-data"):
            load()
    with pytest.raises(ValueError, match="dbpedia"):
        datasets.load_dataset("dbpedia")


def test_a_backward_pass_of_the_scripts_own_reads_a_weight_before_its_update():
    with tf.Graph().as_default(), tf.Session() as session:
        x = tf.placeholder(tf.float32, [4, 8])
        weights = tf.Variable(np.eye(8, dtype=np.float32))
        upstream = tf.einsum("bi,io->bo", x, weights) - 1
        downstream = tf.tanh(tf.einsum("bo,io->bi", upstream, weights))
        update = tf.assign(weights, weights - tf.einsum("bi,bo->io", x, upstream))
        assert update.op.control_inputs == [downstream.op.inputs[0].op]
        for _ in range(10):
            session.run(weights.initializer)
            found = session.run([downstream, update], {x: np.full([4, 8], 2)})[0]
            np.testing.assert_allclose(found, np.tanh(np.ones([4, 8])), rtol=1e-6)


def test_a_bound_method_is_a_metric_and_fit_may_call_fit_generator():
    class Batched(tf.keras.Model):
        def gap(self, y_true, y_pred):
            return tf.reduce_mean(tf.abs(y_true - y_pred))

        def fit(self, x, y):
            return self.fit_generator(iter([(x, y)]), steps_per_epoch=1, verbose=0)

    with tf.Graph().as_default():
        x = tf.keras.Input([2])
        model = Batched(x, tf.keras.layers.Dense(1, kernel_initializer="ones")(x))
        model.compile("sgd", "mse", metrics=[model.gap])
        assert model.fit(np.ones((4, 2)), np.full((4, 1), 5)).history == {"loss": [9], "gap": [3]}


def test_formatargspec_gives_the_text_that_python_3_7_gave():
    def function(a, b: int = 1, *rest, c="x", **more) -> str: ...

    assert inspect.formatargspec(*inspect.getfullargspec(function)) == "(a, b: int=1, *rest, c='x', **more) -> str"
    assert inspect.formatargspec(["a"], None, None, (2,), formatvalue=lambda value: "") == "(a)"
    assert inspect.Signature.from_function(function) == inspect.signature(function)


needs_a_compiler = pytest.mark.skipif(not shutil.which("g++"), reason="there is no g++")


@needs_a_compiler
def test_an_old_custom_op_builds_and_runs(tmp_path):
    (tmp_path / "negate.cc").write_text("""
#include "tensorflow/core/framework/op_kernel.h"
#include "third_party/eigen3/unsupported/Eigen/CXX11/Tensor"
using namespace tensorflow;
Status Check(const Tensor& x) { return x.dims() == 1 ? Status::OK() : errors::InvalidArgument("no vector"); }
struct Negate : OpKernel {
  using OpKernel::OpKernel;
  void Compute(OpKernelContext* context) override {
    Status status = Check(context->input(0));
    OP_REQUIRES(context, status.ok(), errors::InvalidArgument("It is ", status.error_message()));
    Tensor* y;
    OP_REQUIRES_OK(context, context->allocate_output(0, context->input(0).shape(), &y));
    y->flat<float>() = -context->input(0).flat<float>();
  }
};
REGISTER_OP("OldNegate").Input("x: float").Output("y: float");
REGISTER_KERNEL_BUILDER(Name("OldNegate").Device(DEVICE_CPU), Negate);
""")
    build = ["g++", "-std=c++11", "-w", "-shared", "-fPIC", "negate.cc", "-o", "negate.so"]
    subprocess.run(
        [*build, *tf.sysconfig.get_compile_flags(), *tf.sysconfig.get_link_flags()], cwd=tmp_path, check=True
    )
    negate = tf.load_op_library(str(tmp_path / "negate.so")).old_negate
    with tf.Graph().as_default(), tf.Session() as session:
        assert session.run(negate([1.0, -2.0])).tolist() == [-1, 2]
        with pytest.raises(tf.errors.InvalidArgumentError, match="It is no vector"):
            session.run(negate(1.0))


@needs_a_compiler
def test_a_library_that_was_built_for_1_15_says_how_to_rebuild_it(tmp_path):
    source = b"namespace tensorflow { extern int gone; } int read() { return tensorflow::gone; }"
    subprocess.run(["g++", "-shared", "-fPIC", "-xc++", "-", "-o", tmp_path / "old.so"], input=source, check=True)
    with pytest.raises(tf.errors.NotFoundError, match="Build it again from its source"):
        tf.load_op_library(str(tmp_path / "old.so"))


def test_a_keras_optimizer_under_a_loss_scale_clips_the_true_gradients():
    with tf.Graph().as_default(), tf.Session() as session:
        weight = tf.Variable(8.0, use_resource=True)
        optimizer = tf.keras.mixed_precision.experimental.LossScaleOptimizer(
            tf.keras.optimizers.SGD(1.0, clipvalue=0.5), 128
        )
        step = optimizer.get_updates(weight * weight, [weight])
        session.run(tf.global_variables_initializer())
        session.run(step)
        assert session.run(weight) == 7.5
