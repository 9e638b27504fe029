"""Every old path to Keras, each leading to tf-keras."""

from legacy_compat.tables import Names, members

_OLD = "tensorflow.python.keras"
_SRC = "tf_keras.src"
_CELLS = "tensorflow.compat.v1:nn.rnn_cell"
_CELL_NAMES = """BasicLSTMCell BasicRNNCell DeviceWrapper DropoutWrapper GRUCell LSTMCell LSTMStateTuple MultiRNNCell
    ResidualWrapper RNNCell"""

NAMES: Names = {
    f"{_OLD}.*": ("tensorflow:keras", _SRC),
    **{
        f"tensorflow.python.layers.{name}.*": (f"{_SRC}.legacy_tf_layers.{name}", "tensorflow.compat.v1:layers")
        for name in ("base", "convolutional", "core", "normalization", "pooling")
    },
    **members("tensorflow.python.ops.rnn_cell_impl", _CELLS, _CELL_NAMES),
    **members("tensorflow.python.ops.rnn_cell_impl", f"{_SRC}.layers.rnn.legacy_cells", "LayerRNNCell"),
}
NAMES_TF1: Names = {"keras.*": (_OLD, "tf_keras")}
NAMES_TF2: Names = {"keras": "tf_keras"}
