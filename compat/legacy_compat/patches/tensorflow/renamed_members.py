"""`Strategy.experimental_run_v2`, `Operation._outputs` and an `Optional`'s members for its structure are back."""

from legacy_compat.mechanism.patch import Patch

patch = Patch(tf=1)
_OPTIONAL = "tensorflow.python.data.ops.optional_ops:Optional"

patch.alias({"tensorflow.python.distribute.distribute_lib:StrategyBase.experimental_run_v2": "run"})
patch.alias({f"{_OPTIONAL}.none_from_structure": f"{_OPTIONAL}.empty"})
patch.put("tensorflow.compat.v1:Operation._outputs", property(lambda self: self.outputs))
patch.put(f"{_OPTIONAL}.value_structure", property(lambda self: self.element_spec))
