"""An old-style job with an embedding table: embeddings.py MODEL_DIR [OPTION...]. It prints facts as JSON lines."""

import json
import os
import signal
import sys
import time

import numpy as np
import tensorflow as tf

MODEL_DIR, OPTIONS = sys.argv[1], sys.argv[2:]
STEPS, BATCH, WORDS = 120, 32, 40
RANDOM = np.random.RandomState(0)
MOODS, CANDIDATES = RANDOM.randn(WORDS), RANDOM.randint(WORDS, size=(4000, 3))
# A clear margin, so that the order in which asynchronous workers happen to step does not decide the accuracy.
SENTENCES = CANDIDATES[np.abs(MOODS[CANDIDATES].sum(1)) > 1][:1920]
LABELS = (MOODS[SENTENCES].sum(1) > 0).astype(np.int64)


def say(**facts):
    print(json.dumps(facts), flush=True)


def train_input(input_context):
    rows = tf.data.Dataset.from_tensor_slices((SENTENCES, LABELS))
    mine = rows.shard(input_context.num_input_pipelines, input_context.input_pipeline_id)
    return mine.repeat().batch(input_context.get_per_replica_batch_size(BATCH))


class Events(tf.train.SessionRunHook):
    def after_create_session(self, session, coord):
        say(start=int(session.run(tf.train.get_global_step())))
        say(devices={v.op.name: v.device for v in tf.global_variables()})

    def before_run(self, run_context):
        if "trace" in OPTIONS and not hasattr(self, "traced"):
            self.traced = True
            return tf.train.SessionRunArgs(None, options=tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE))

    def after_run(self, run_context, run_values):
        local = [d for d in run_values.run_metadata.step_stats.dev_stats if "job:ps" not in d.device]
        if local:
            outputs = [out.tensor_description for device in local for node in device.node_stats for out in node.output]
            say(most_rows=max(dim.size for output in outputs for dim in output.shape.dim[:1]))
        step = run_context.session.run(tf.train.get_global_step())
        if "pause" in OPTIONS and step >= 30 and not os.path.exists(MODEL_DIR + ".go"):
            say(paused=int(step))
            time.sleep(0.3)  # only slows the job: the test waits for its words, and not for a time
        is_doomed = "crash" in OPTIONS and step == 70 and not estimator.config.is_chief
        if is_doomed and not os.path.exists(MODEL_DIR + ".crashed"):
            open(MODEL_DIR + ".crashed", "w").close()
            os.kill(os.getpid(), signal.SIGKILL)


class OwnSaver(tf.train.CheckpointSaverHook):
    pass


def model_fn(features, labels, mode, config):
    table = tf.get_variable("table", [20000, 8], initializer=tf.constant_initializer(0.01))
    hidden = tf.reduce_sum(tf.nn.embedding_lookup(table, features * 400), 1)
    if "batch_norm" in OPTIONS:
        hidden = tf.layers.batch_normalization(hidden, momentum=0.8, training=mode == "train")
    logits = tf.layers.dense(hidden, 2, kernel_initializer=tf.constant_initializer(np.linspace(-1, 1, 16)))
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
    if mode == "eval":
        accuracy = tf.metrics.accuracy(labels, tf.argmax(logits, 1))
        return tf.estimator.EstimatorSpec(mode, loss=loss, eval_metric_ops={"accuracy": accuracy})
    optimizer, hooks = tf.train.AdamOptimizer(0.03), [Events()]
    if "sync_replicas" in OPTIONS:
        optimizer = tf.train.SyncReplicasOptimizer(optimizer, config.num_worker_replicas)
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        step = optimizer.minimize(loss, tf.train.get_global_step())
    if "sync_replicas" in OPTIONS:
        hooks.append(optimizer.make_session_run_hook(config.is_chief))
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=step, training_hooks=hooks)


say(pid=os.getpid())
if "own_handler" in OPTIONS:
    signal.signal(signal.SIGTERM, lambda number, frame: (say(handled=number), sys.exit(0)))
strategies = {
    "multi_worker": tf.distribute.experimental.MultiWorkerMirroredStrategy,
    "ps_strategy": tf.distribute.experimental.ParameterServerStrategy,
    "central": tf.distribute.experimental.CentralStorageStrategy,
}
strategy = next((strategies[name]() for name in OPTIONS if name in strategies), None)
interval = {"save_checkpoints_secs": 1} if "timed" in OPTIONS else {"save_checkpoints_steps": 50}
estimator = tf.estimator.Estimator(model_fn, MODEL_DIR, tf.estimator.RunConfig(train_distribute=strategy, **interval))
tf.estimator.train_and_evaluate(
    estimator,
    tf.estimator.TrainSpec(
        train_input, STEPS, [OwnSaver(MODEL_DIR, save_steps=1000)] if "own_saver" in OPTIONS else []
    ),
    tf.estimator.EvalSpec(lambda: (tf.constant(SENTENCES), tf.constant(LABELS)), steps=1, start_delay_secs=0),
)
if estimator.config.is_chief:
    results = estimator.evaluate(lambda: (tf.constant(SENTENCES), tf.constant(LABELS)), steps=1, name="last")
    say(accuracy=float(results["accuracy"]), loss=float(results["loss"]), step=int(results["global_step"]))
