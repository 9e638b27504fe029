"""What a project still needs the import layer for, and what can take the place of each thing."""

from legacy_train.tools.scan import libraries, lookup, python2
from legacy_train.tools.scan.project import OLD_ROOTS, Place
from legacy_train.tools.scan.verdicts import Finding, Result, short

TIED = "tied"
_KERAS_LAYERS = "Keras's layers"
# The longest prefix counts.
_SUCCESSORS = {
    "tensorflow.estimator": "legacy_train.estimator",
    "tensorflow_estimator": "legacy_train.estimator",
    "tensorflow.keras": "tf_keras, or Keras 3",
    "tensorflow.python.keras": "tf_keras, or Keras 3",
    "keras": "tf_keras, or Keras 3",
    "tensorflow.python": "a public name of TensorFlow's",
    "tensorflow.contrib": "no package of today. Keep the layer, or write it yourself",
    "tensorflow.contrib.cudnn_rnn": "Keras's LSTM and GRU",
    "tensorflow.contrib.data": "tf.data",
    "tensorflow.contrib.distribute": "tf.distribute",
    "tensorflow.contrib.distributions": "tensorflow_probability.distributions",
    "tensorflow.contrib.eager": "TensorFlow 2's eager execution",
    "tensorflow.contrib.estimator": "legacy_train.estimator",
    "tensorflow.contrib.framework": "tf_slim",
    "tensorflow.contrib.image": "keras.ops.image",
    "tensorflow.contrib.keras": "tf_keras, or Keras 3",
    "tensorflow.contrib.layers": f"tf_slim, or {_KERAS_LAYERS}",
    "tensorflow.contrib.learn": "legacy_train.estimator",
    "tensorflow.contrib.lookup": "tf.lookup",
    "tensorflow.contrib.losses": "tf.compat.v1.losses",
    "tensorflow.contrib.metrics": "tf_slim.metrics",
    "tensorflow.contrib.opt": "Keras's optimizers",
    "tensorflow.contrib.rnn": f"tf.compat.v1.nn.rnn_cell, or {_KERAS_LAYERS}",
    "tensorflow.contrib.slim": "tf_slim",
    "tensorflow.contrib.summary": "tf.summary",
    "tensorflow.contrib.tpu": "legacy_train.estimator, without a TPU",
    "tensorflow.contrib.training.HParams": "a dataclass",
}
_V1 = "tensorflow.compat.v1"


def _in_v1(name: str) -> str:
    return _V1 + name.removeprefix(_V1).removeprefix("tensorflow")


def _successor(name: str, home: str | None, is_in_v1: bool) -> str:
    if is_in_v1:
        return short(_in_v1(name))
    plain = name.replace(_V1, "tensorflow")
    prefixes = [prefix for prefix in _SUCCESSORS if f"{plain}.".startswith(f"{prefix}.")]
    general = _SUCCESSORS[max(prefixes, key=len)] if prefixes else f"its present form in {name.partition('.')[0]}"
    return home or general


def find(result: Result) -> list[Finding]:
    """The names that work under the layer and not without it."""
    references = [
        one
        for one in result.project.references
        if not one.is_guess and (one.target.name.partition(".")[0] in OLD_ROOTS or libraries.is_judged(one.target.name))
    ]
    names = {one.target.name for one in references}
    with lookup.started(None) as ask_plain:
        plain = ask_plain(names | {_in_v1(name) for name in names if name.startswith("tensorflow.")})
    places: dict[tuple[str, str], set[Place]] = {}
    for reference in references:
        name = reference.target.name
        answer = result.answers[name]
        if answer.works and not plain[name].works:
            is_in_v1 = name.startswith("tensorflow.") and plain[_in_v1(name)].works
            name = ".".join(name.split(".")[: answer.depth])
            places.setdefault((short(name), _successor(name, answer.home, is_in_v1)), set()).add(reference.place)
    ties = [Finding(name, TIED, to, sorted(where, key=str)) for (name, to), where in sorted(places.items())]
    of_python = (one for one in result.findings if one.advice in (python2.NEEDS_2, python2.NEEDS_3_6))
    return ties + [Finding(one.name, TIED, "today's Python", one.places) for one in of_python]
