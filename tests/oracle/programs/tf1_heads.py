import tensorflow as tf
from head_cases import head_cases
from tensorflow.python.estimator.canned import head as head_lib

e = tf.contrib.estimator
CASES = head_cases(
    e.binary_classification_head,
    e.multi_class_head,
    e.multi_label_head,
    e.regression_head,
    e.logistic_regression_head,
    e.poisson_regression_head,
    e.multi_head,
    [name for name in tf.losses.Reduction.all() if name != "none"],
)


def case_tensors_that_users_log():
    seen = {}
    heads = {
        "binary": (head_lib._binary_logistic_head_with_sigmoid_cross_entropy_loss(), 1),
        "multi_class": (head_lib._multi_class_head_with_softmax_cross_entropy_loss(3), 3),
        "regression": (head_lib._regression_head(), 1),
    }
    for name, (head, width) in heads.items():
        with tf.Graph().as_default(), tf.Session() as session:
            logits = tf.reshape(tf.range(2.0 * width), [2, width])
            spec = head.create_estimator_spec({}, "train", logits, tf.constant([1, 0]), train_op_fn=tf.identity)
            loss = head.create_loss({}, "train", logits, tf.constant([1, 0]))
            seen[name] = session.run(["head/truediv:0", "head/weighted_loss/Sum:0", spec.loss, loss[:2], loss[3]])
    return seen


def case_subclass():
    class Constant(head_lib._Head):
        name, logits_dimension = "constant", 1

        def create_loss(self, features, mode, logits, labels):
            return head_lib.LossSpec(tf.reduce_sum(logits), logits, 1.0, labels)

        def create_estimator_spec(self, features, mode, logits, labels=None, train_op_fn=None):
            loss = self.create_loss(features, mode, logits, labels).training_loss
            return tf.estimator.EstimatorSpec(mode, loss=loss + 2, train_op=train_op_fn(loss))

    model = tf.estimator.BaselineEstimator(Constant()).train(lambda: ({"x": tf.ones([3, 1])}, tf.ones([3])), steps=2)
    return model.get_variable_value("baseline/bias"), head_lib._summary_key("a", "loss")
