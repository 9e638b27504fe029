"""Remembers what TensorFlow makes of the small values that a graph repeats, such as shapes, axes and zeros."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from tensorflow.python.framework import tensor_util

from legacy_compat.op_building import direct, recipes

_MOST_FORMS = 4096
_LONGEST_VALUE = 16
_forms: dict[Hashable, direct.Form] = {}


def _value_key(value: Any) -> Any:
    if isinstance(value, np.number) or (type(value) is np.ndarray and value.dtype.kind in "iuf"):
        if value.size <= _LONGEST_VALUE:
            return type(value), value.dtype, value.shape, value.tobytes()
    elif type(value) in (list, tuple):
        if len(value) <= _LONGEST_VALUE and all(type(one) in (int, float) for one in value):
            return recipes.setting_key(value)
    elif type(value) in (bool, int, float) or (type(value) in (str, bytes) and len(value) <= _LONGEST_VALUE):
        return recipes.setting_key(value)
    raise recipes.Unusual


def form_for(value: Any, dtype: Any, shape: Any, verify_shape: bool, allow_broadcast: bool) -> direct.Form | None:
    """None for a value that is large or of another kind."""
    try:
        key = _value_key(value), recipes.setting_key((dtype, shape, verify_shape, allow_broadcast))
    except recipes.Unusual:
        return None
    if (form := _forms.get(key)) is None:
        tensor = tensor_util.make_tensor_proto(value, dtype, shape, verify_shape, allow_broadcast)
        attributes = {"value": tf.AttrValue(tensor=tensor), "dtype": tf.AttrValue(type=tensor.dtype)}
        if len(_forms) >= _MOST_FORMS:
            _forms.clear()
        form = _forms[key] = direct.Form("Const", direct.serialized(attributes))
    return form
