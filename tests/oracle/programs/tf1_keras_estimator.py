import tensorflow as tf
from keras_estimator_cases import X, Y, classifier, keras_estimator_cases, observe

CASES = keras_estimator_cases(tf.keras.optimizers)


def case_train_optimizer():
    return observe(tf.keras.estimator.model_to_estimator(classifier(tf.train.AdagradOptimizer(0.1))), X, Y)
