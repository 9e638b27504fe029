"""Every private TensorFlow import of the engine, so that a new release breaks one file."""

# ruff: noqa: F401
from tensorflow.core.protobuf.trackable_object_graph_pb2 import TrackableObjectGraph
from tensorflow.python.checkpoint.graph_view import ObjectGraphView
from tensorflow.python.checkpoint.save_util_v1 import frozen_saveables_and_savers
from tensorflow.python.client import pywrap_tf_session as c_session
from tensorflow.python.client import timeline
from tensorflow.python.client.session import _FetchHandler as FetchHandler
from tensorflow.python.distribute import collective_all_reduce_strategy, distribute_lib, distribute_utils
from tensorflow.python.distribute.distribute_utils import get_loss_reduction
from tensorflow.python.feature_column import feature_column as columns_v1
from tensorflow.python.feature_column import feature_column_v2 as columns_v2
from tensorflow.python.ops import clustering_ops, summary_ops_v2
from tensorflow.python.ops.resources import shared_resources
from tensorflow.python.saved_model.model_utils import export_output, export_utils
from tensorflow.python.training import warm_starting_util
from tensorflow.python.training.basic_session_run_hooks import NeverTriggerTimer
from tensorflow.python.training.evaluation import _get_or_create_eval_step as get_or_create_eval_step
from tensorflow.python.training.moving_averages import assign_moving_average
from tensorflow.python.training.saver import object_graph_key_mapping
from tensorflow.python.util.function_utils import fn_args
