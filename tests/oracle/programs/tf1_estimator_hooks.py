"""Step limits, hooks and listeners, in odd but real uses of an Estimator."""

import collections

import numpy as np
import tensorflow as tf
from edge_kit import CASES, Calls, Listener, case, data, new, once, saved, step, tags

__all__ = ["CASES"]


@case
def float_steps():
    return step(new().train(data, steps=3.0))


@case
def fractional_steps():
    return step(new().train(data, steps=2.5))


@case
def fractional_max_steps():
    return step(new().train(data, max_steps=2.5))


@case
def fractional_eval_steps():
    h = Calls()
    new().evaluate(data, steps=2.5, hooks=[h])
    return h.calls


@case
def numpy_steps():
    return step(new().train(data, steps=np.int32(3)))


@case
def float_save_steps():
    e = new(save_checkpoints_steps=4.0).train(data, steps=9)
    return saved(e.model_dir)


@case
def fractional_save_steps():
    e = new(save_checkpoints_steps=2.5).train(data, steps=9)
    return saved(e.model_dir)


@case
def no_saving():
    e = new(save_checkpoints_steps=None, save_checkpoints_secs=None).train(data, steps=3)
    return saved(e.model_dir)


@case
def zero_save_steps():
    e = new(save_checkpoints_steps=0).train(data, steps=3)
    return saved(e.model_dir)


@case
def keep_all():
    return [
        saved(new(save_checkpoints_steps=1, keep_checkpoint_max=k).train(data, steps=6).model_dir) for k in (0, None, 1)
    ]


@case
def summary_steps():
    return [
        tags(new(save_summary_steps=k, log_step_count_steps=n).train(data, steps=8).model_dir)
        for k, n in ((3, 4), (0, None), (None, 2))
    ]


@case
def summary_steps_resumed():
    return tags(new(save_summary_steps=3).train(data, steps=4).train(data, steps=5).model_dir)


@case
def zero_log_steps():
    return step(new(log_step_count_steps=0).train(data, steps=3))


@case
def listener_stops():
    listener = Listener(4)
    e = new(save_checkpoints_steps=2).train(data, saving_listeners=[listener])
    return listener.calls, step(e)


@case
def listener_stops_at_start():
    listener = Listener(0)
    e = new(save_checkpoints_steps=2).train(data, saving_listeners=[listener])
    return listener.calls, step(e)


@case
def listener_without_saving():
    return step(new(save_checkpoints_steps=None, save_checkpoints_secs=None).train(data, saving_listeners=[Listener()]))


@case
def hook_at_end_of_input():
    h = Calls()
    new().train(once, hooks=[h])
    return h.calls


@case
def hook_in_predict():
    h = Calls()
    list(new().predict(once, hooks=[h]))
    return h.calls


@case
def hook_in_abandoned_predict():
    h = Calls()
    g = new().predict(once, hooks=[h])
    next(g)
    g.close()
    return h.calls


@case
def hook_in_evaluate():
    h = Calls()
    new().evaluate(once, hooks=[h])
    return h.calls


@case
def hook_fetches_structures():
    P = collections.namedtuple("P", "a b")
    h = Calls(
        lambda: {
            "n": "dense/bias/read:0",
            "l": [],
            "d": {},
            "p": P(tf.get_default_graph().get_operation_by_name("dense/bias/read"), []),
        }
    )
    new().evaluate(once, hooks=[h], steps=1)
    return h.calls


@case
def hook_sees_original_args():
    seen = []

    class H(tf.train.SessionRunHook):
        def before_run(self, c):
            seen.append([type(c.original_args.fetches).__name__, c.original_args.feed_dict, c.stop_requested])

    e = new().train(once, hooks=[H()], steps=1)
    list(e.predict(once, hooks=[H()]))
    return seen


@case
def hook_stops_before_run():
    class H(tf.train.SessionRunHook):
        def before_run(self, c):
            c.request_stop()

    return step(new().train(data, hooks=[H()]))


@case
def hook_raises_stop_iteration():
    class H(tf.train.SessionRunHook):
        def after_run(self, c, v):
            raise StopIteration

    return step(new().train(data, hooks=[H()]))


@case
def hook_stops_coordinator():
    class H(tf.train.SessionRunHook):
        def after_create_session(self, s, coord):
            self.coord = coord

        def after_run(self, c, v):
            self.coord.request_stop()

    return step(new().train(data, hooks=[H()]))


@case
def hook_adds_op_late():
    class H(tf.train.SessionRunHook):
        def before_run(self, c):
            tf.constant(1)

    return step(new().train(data, hooks=[H()]))


@case
def hook_traces():
    seen = []

    class H(tf.train.SessionRunHook):
        def before_run(self, c):
            return tf.train.SessionRunArgs(None, options=tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE))

        def after_run(self, c, v):
            seen.append([len(v.run_metadata.step_stats.dev_stats) > 0, v.options.trace_level])

    new().train(data, hooks=[H()], steps=2)
    return seen


@case
def hook_without_trace_has_metadata():
    seen = []

    class H(tf.train.SessionRunHook):
        def after_run(self, c, v):
            seen.append([type(v.run_metadata).__name__, type(v.options).__name__])

    new().train(data, hooks=[H()], steps=2)
    return seen


@case
def hook_feeds_by_name():
    def change(parts, features, labels, mode):
        return {"predictions": {"y": parts["predictions"]["y"] * tf.placeholder_with_default(1.0, [], "scale")}}

    return [row["y"] for row in new(change).predict(once, hooks=[tf.train.FeedFnHook(lambda: {"scale:0": 3})])]


@case
def two_hooks_feed_one():
    def change(parts, features, labels, mode):
        tf.placeholder_with_default(1.0, [], "scale")

    return step(new(change).train(once, hooks=[tf.train.FeedFnHook(lambda: {"scale:0": 3}) for _ in "ab"]))


@case
def single_hook_not_list():
    return step(new().train(once, hooks=Calls()))


@case
def hooks_as_generator():
    h = Calls()
    new().train(once, hooks=(x for x in [h]), steps=1)
    return h.calls


@case
def final_ops_hook():
    h = []

    def change(parts, features, labels, mode):
        h.append(tf.train.FinalOpsHook(tf.trainable_variables()))
        return {"training_hooks": h}

    new(change).train(once)
    return h[0].final_ops_values


@case
def stop_at_step_hook():
    return step(new().train(data, steps=2).train(data, hooks=[tf.train.StopAtStepHook(num_steps=3)]))


@case
def eval_with_stop_after_n_hook():
    h = Calls()
    new().evaluate(data, hooks=[h, tf.contrib.training.StopAfterNEvalsHook(2)])
    return h.calls


@case
def evaluate_inside_hook():
    e = new(save_checkpoints_steps=2)
    seen = []

    class L(tf.train.CheckpointSaverListener):
        def after_save(self, s, step):
            seen.append(e.evaluate(once)["global_step"])

    e.train(data, steps=5, saving_listeners=[L()])
    return seen
