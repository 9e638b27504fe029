"""Model folders, savers and private attributes, in odd but real uses of an Estimator."""

import copy
import os
import pathlib
import pickle
import shutil
import tempfile

import tensorflow as tf
from edge_kit import CASES, Calls, E, X, case, data, model, new, once, receiver, saved, step, tags

__all__ = ["CASES"]


@case
def path_objects():
    d = pathlib.Path(tempfile.mkdtemp()) / "a" / "b"
    e = E.Estimator(model(), d).train(once)
    return type(e.model_dir).__name__, step(e)


@case
def trailing_slash():
    d = tempfile.mkdtemp() + "/"
    e = E.Estimator(model(), d).train(once)
    return e.latest_checkpoint()[len(d) :], e.eval_dir("x")[len(d) :]


@case
def relative_dir():
    before = os.getcwd()
    os.chdir(tempfile.mkdtemp())
    try:
        e = E.Estimator(model(), "./m").train(once)
        return e.latest_checkpoint(), tf.train.latest_checkpoint("m"), e.model_dir
    finally:
        os.chdir(before)


@case
def state_file_edited_to_older():
    e = new(save_checkpoints_steps=2).train(data, steps=6)
    tf.train.update_checkpoint_state(e.model_dir, e.model_dir + "/model.ckpt-2")
    return e.evaluate(once)["global_step"], step(e.train(data, steps=1))


@case
def state_file_first_line_edited():
    e = new(save_checkpoints_steps=2).train(data, steps=6)
    state = pathlib.Path(e.model_dir, "checkpoint")
    lines = state.read_text().splitlines(True)
    lines[0] = 'model_checkpoint_path: "model.ckpt-2"\n'
    state.write_text("".join(lines))
    return e.evaluate(once)["global_step"], step(e.train(data, steps=1))


@case
def state_file_points_elsewhere():
    a, b = new().train(once), new()
    pathlib.Path(b.model_dir, "checkpoint").write_text(f'model_checkpoint_path: "{a.latest_checkpoint()}"\n')
    return b.evaluate(once)["global_step"], step(b.train(once)), saved(a.model_dir)


@case
def folder_as_checkpoint_path():
    e = new().train(once)
    return e.evaluate(once, checkpoint_path=e.model_dir)


@case
def export_untrained():
    return new().export_saved_model(tempfile.mkdtemp(), receiver)


@case
def scaffold_init_fn():
    calls = []
    e = new(
        lambda parts, features, labels, mode: {
            "scaffold": tf.train.Scaffold(init_fn=lambda s, sess: calls.append(mode))
        }
    )
    e.evaluate(once)
    e.train(once).train(once)
    e.evaluate(once)
    list(e.predict(once))
    return calls


@case
def scaffold_partial_saver():
    e = new(
        lambda parts, features, labels, mode: {
            "scaffold": tf.train.Scaffold(saver=tf.train.Saver(tf.trainable_variables()))
        }
    ).train(once)
    return e.get_variable_names(), saved(e.model_dir)


@case
def saver_made_in_model_fn():
    def change(parts, features, labels, mode):
        tf.add_to_collection(tf.GraphKeys.SAVERS, tf.train.Saver(max_to_keep=2))

    return saved(new(change, save_checkpoints_steps=1).train(data, steps=5).model_dir)


@case
def own_saver_hook():
    d = tempfile.mkdtemp()
    e = new()
    e.train(data, steps=5, hooks=[tf.train.CheckpointSaverHook(d, save_steps=2)])
    return saved(d), saved(e.model_dir)


@case
def own_saver_hook_basename():
    e = new()
    h = lambda: [tf.train.CheckpointSaverHook(e.model_dir, save_steps=2, checkpoint_basename="w")]
    e.train(data, steps=3, hooks=h()).train(data, steps=3, hooks=h())
    return saved(e.model_dir)


@case
def user_loss_summary():
    def change(parts, features, labels, mode):
        tf.summary.scalar("loss", parts["loss"])
        tf.summary.histogram("h", labels)
        tf.summary.text("t", tf.constant("a"))

    return tags(new(change).train(once).model_dir)


@case
def model_dir_removed_between():
    e = new().train(once)
    shutil.rmtree(e.model_dir)
    e.train(once)
    return step(e), sorted(n for n in os.listdir(e.model_dir) if n.endswith(("pbtxt", "meta")))


@case
def deep_copy():
    return step(copy.deepcopy(new().train(once)).train(once))


@case
def config_pickles():
    return pickle.loads(pickle.dumps(E.RunConfig(tf_random_seed=3))).tf_random_seed


@case
def params_changed_through_private():
    def fn(features, labels, mode, params):
        seen.append(dict(params))
        return model()(features, labels, mode)

    seen = []
    e = E.Estimator(fn, params={"a": 1})
    e.params["a"] = 2
    e.train(once)
    e._params["a"] = 3
    e.train(once)
    return seen


@case
def eval_step_counts_batches():
    hook = Calls()
    hook.end = lambda session: hook.calls.append(session.run(tf.get_collection(tf.GraphKeys.EVAL_STEP)))
    new().evaluate(data, steps=2, hooks=[hook])
    return hook.calls[-1]


@case
def own_predict_loop():
    e = new().train(once)
    e._create_and_assert_global_step(tf.get_default_graph())
    features, hooks = e._get_features_from_input_fn(once, "infer")
    chosen = e._extract_keys(e._call_model_fn(features, None, "infer", e.config).predictions, ["y"])
    creator = tf.train.ChiefSessionCreator(checkpoint_filename_with_path=e.latest_checkpoint())
    with tf.train.MonitoredSession(creator, hooks) as session:
        batch = session.run(chosen)
    return batch, e._extract_batch_length(batch)


@case
def own_evaluation_loop():
    e = new().train(once)
    parts = e._evaluate_build_graph(data, e._convert_eval_steps_to_hooks(2))
    return [e._evaluate_run(path, *parts, output_dir=e.eval_dir()) for path in (None, e.latest_checkpoint())]


@case
def own_training_call():
    e = new()
    return e._train_model(data, e._convert_train_steps_to_hooks(2, None), []), step(e)


@case
def own_local_init_op():
    def change(parts, features, labels, mode):
        scale = tf.Variable(3.0, trainable=False, collections=[])
        scaffold = tf.train.Scaffold(local_init_op=tf.group(tf.local_variables_initializer(), scale.initializer))
        return {"scaffold": scaffold, "predictions": {"y": parts["predictions"]["y"] * scale}}

    e = new(change).train(once)
    served = tf.contrib.predictor.from_saved_model(e.export_saved_model(tempfile.mkdtemp(), receiver))
    return e.evaluate(once, hooks=[Calls()]), next(e.predict(once)), served({"x": X[:1]})


STEPS = [
    "_train_model",
    "_train_model_default",
    "_train_model_distributed",
    "_actual_train_model_distributed",
    "_train_with_estimator_spec",
    "_actual_eval",
    "_evaluate_build_graph",
    "_evaluate_run",
    "_call_model_fn_eval",
    "_call_model_fn_eval_distributed",
    "_export_all_saved_models",
    "_add_meta_graph_for_mode",
    "_call_input_fn",
    "_call_model_fn",
    "_get_features_and_labels_from_input_fn",
    "_get_features_from_input_fn",
    "_maybe_warm_start",
    "_extract_keys",
    "_convert_train_steps_to_hooks",
    "_convert_eval_steps_to_hooks",
    "_create_global_step",
]


def subclass(**methods):
    return type("Mine", (E.Estimator,), dict(methods, _assert_members_are_not_overridden=lambda self: None))


def steps_taken(**config):
    taken = []

    def noting(name):
        def method(self, *args, **kwargs):
            result = getattr(E.Estimator, name)(self, *args, **kwargs)
            taken.append([name, len(result)] if isinstance(result, tuple) and name[-8:] != "model_fn" else [name])
            return result

        return method

    e = subclass(**{name: noting(name) for name in STEPS})(model(), tempfile.mkdtemp(), E.RunConfig(**config))
    e.train(data, steps=1).evaluate(once)
    list(e.predict(once))
    e.export_saved_model(e.model_dir + "/export", receiver)
    return sorted(taken)


@case
def private_steps_are_all_taken():
    return steps_taken()


@case
def private_steps_under_a_strategy():
    strategy = tf.distribute.MirroredStrategy(["/cpu:0"])
    return steps_taken(train_distribute=strategy, eval_distribute=strategy)


@case
def overrides_change_the_outcome():
    def skip_ten_steps(self, estimator_spec, worker_hooks, hooks, global_step_tensor, saving_listeners):
        with tf.control_dependencies([estimator_spec.train_op]):
            spec = estimator_spec._replace(train_op=tf.assign_add(global_step_tensor, 10).op)
        return E.Estimator._train_with_estimator_spec(
            self, spec, worker_hooks, hooks, global_step_tensor, saving_listeners
        )

    def add_a_value(self, input_fn, config):
        scaffold, evaluation_hooks, input_hooks, update, values = E.Estimator._call_model_fn_eval(
            self, input_fn, config
        )
        return scaffold, evaluation_hooks, input_hooks, update, dict(values, answer=tf.constant(42))

    def name_the_checkpoint(self, checkpoint_path, **parts):
        return dict(E.Estimator._evaluate_run(self, checkpoint_path, **parts), path=os.path.basename(checkpoint_path))

    kind = subclass(
        _train_with_estimator_spec=skip_ten_steps, _call_model_fn_eval=add_a_value, _evaluate_run=name_the_checkpoint
    )
    return kind(model(), tempfile.mkdtemp()).train(once).evaluate(once)


@case
def device_fn_set_through_private():
    e, placed = new(), set()
    e._device_fn = lambda op: placed.add(op.type) or op.device
    e.train(once)
    return "MatMul" in placed
