"""Remembers the attributes that TensorFlow's own functions work out for a combination of types and settings."""

import functools
from collections.abc import Hashable
from typing import Any, NamedTuple

import tensorflow.compat.v1 as tf
from tensorflow.python.framework import op_def_library as builder
from tensorflow.python.framework import op_def_registry, ops
from tensorflow.python.ops.ref_variable import RefVariable

from legacy_compat.op_building import direct

_MOST_RECIPES = 4096
_EXACT = frozenset({type(None), bool, int, str, bytes})
_TENSORS = frozenset({ops.SymbolicTensor, tf.Tensor, RefVariable})


class Unusual(Exception):
    """TensorFlow's own builder must make this op."""


class Recipe(NamedTuple):
    definition: Any
    attributes: dict[str, Any]
    input_types: list[tf.DType]
    output_structure: list[int | None]
    form: direct.Form


class _Input(NamedTuple):
    is_ref: bool
    is_list: bool


@functools.cache
def _inputs_of(kind: str) -> dict[str, _Input] | None:
    """None for an op that is unknown or deprecated, or that takes both references and lists."""
    definition = op_def_registry.get(kind)
    if definition is None or definition.deprecation.version:
        return None
    inputs = {one.name: _Input(one.is_ref, bool(one.number_attr or one.type_list_attr)) for one in definition.input_arg}
    is_mixed = any(one.is_ref for one in inputs.values()) and any(one.is_list for one in inputs.values())
    return None if is_mixed else inputs


def setting_key(value: Any) -> Any:
    kind = type(value)
    if kind in _EXACT or kind is tf.DType:
        return kind, value
    if kind is float:
        return value.hex()
    if kind is list or kind is tuple:
        return kind, *map(setting_key, value)
    if kind is tf.TensorShape:
        return kind, value._dims
    raise Unusual


def _input_key(graph: tf.Graph, value: Any, is_ref: bool, tensors: list[tf.Tensor]) -> int:
    if type(value) not in _TENSORS or value.graph is not graph:
        raise Unusual
    tensors.append(ops.convert_to_tensor(value, as_ref=is_ref) if type(value) is RefVariable else value)
    return tensors[-1].dtype._type_enum


def _key(graph: tf.Graph, kind: str, arguments: dict[str, Any], tensors: list[tf.Tensor]) -> Hashable:
    """All that decides the op's attributes. It adds the op's inputs to `tensors`."""
    inputs = _inputs_of(kind)
    if inputs is None:
        raise Unusual
    key: list[Hashable] = [kind, *arguments]
    for name, (is_ref, is_list) in inputs.items():
        value = arguments.get(name)
        if not is_list:  # A list is unusual here, since to convert it makes an op.
            key.append(_input_key(graph, value, is_ref, tensors))
        elif type(value) is list or type(value) is tuple:
            key.append(tuple([_input_key(graph, one, is_ref, tensors) for one in value]))
        else:
            raise Unusual
    key += [setting_key(value) for name, value in arguments.items() if name not in inputs]
    return tuple(key)


def _work_out(kind: str, arguments: dict[str, Any], tensors: list[tf.Tensor]) -> Recipe | None:
    inputs_of_kind = _inputs_of(kind) or {}
    form = direct.Form(
        kind,
        attributes=[],
        list_sizes=[len(arguments[name]) if one.is_list else None for name, one in inputs_of_kind.items()],
        references=[place for place, one in enumerate(inputs_of_kind.values()) if one.is_ref],
    )
    recipe = Recipe(op_def_registry.get(kind), {}, [], [], form)
    definition = recipe.definition
    defaults: dict[str, Any] = {}
    allowed: dict[str, Any] = {}
    values: dict[str, Any] = {}
    inputs: list[tf.Tensor] = []
    try:
        builder._ExtractDefaultTypesAndAllowedTypes(definition, defaults, allowed)
        builder._ExtractInputsAndAttrs(
            kind, definition, allowed, arguments, defaults, values, inputs, recipe.input_types
        )
        builder._ExtractRemainingAttrs(kind, definition, arguments, defaults, values)
        builder._ExtractAttrProto(kind, definition, values, recipe.attributes)
        builder._ExtractOutputStructure(kind, definition, recipe.attributes, recipe.output_structure)
    except Exception:  # TensorFlow's builder raises it again, in its own words.
        return None
    form.attributes.extend(direct.serialized(recipe.attributes))
    return recipe if not arguments and [*map(id, inputs)] == [*map(id, tensors)] else None


_recipes: dict[Hashable, Recipe | None] = {}


def recipe_for(graph: tf.Graph, kind: str, arguments: dict[str, Any], tensors: list[tf.Tensor]) -> Recipe | None:
    try:
        key = _key(graph, kind, arguments, tensors)
    except Unusual:
        return None
    if (recipe := _recipes.get(key)) is None:
        if len(_recipes) >= _MOST_RECIPES:
            _recipes.clear()
        recipe = _recipes[key] = _work_out(kind, dict(arguments), tensors)
    return recipe
