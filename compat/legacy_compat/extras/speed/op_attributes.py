"""An op's attributes, and a small constant's value, are worked out and checked once for each combination.

TensorFlow's own functions do that work, and its own builder takes every call whose inputs have yet to become tensors.
So graphs and errors stay the same.
"""

import functools
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.framework import op_def_library as builder

from legacy_compat.mechanism.patch import Function, Patch
from legacy_compat.op_building import constants, direct, recipes

patch = Patch()


def _from_recipe(graph: tf.Graph, recipe: recipes.Recipe, name: Any, tensors: list[tf.Tensor]) -> tf.Operation:
    form = recipe.form
    if direct.is_possible(graph, name):
        return direct.make(graph, form, name, tensors)
    with graph.name_scope(name) as scope, builder._MaybeColocateWith([tensors[place] for place in form.references]):
        return graph._create_op_internal(
            form.kind,
            tensors,
            name=scope,
            input_types=recipe.input_types,
            attrs=recipe.attributes,
            op_def=recipe.definition,
        )


@patch.replace("tensorflow.python.framework.op_def_library:_apply_op_helper")
def _from_recipes(todays: Function) -> Function:
    @functools.wraps(todays)
    def _apply_op_helper(op_type_name: str, name: Any = None, **keywords: Any) -> Any:
        graph = direct.plain_graph()
        tensors: list[tf.Tensor] = []
        recipe = None if graph is None else recipes.recipe_for(graph, op_type_name, keywords, tensors)
        if recipe is None:
            return todays(op_type_name, name, **keywords)
        op = _from_recipe(graph, recipe, name or op_type_name, tensors)
        return list(recipe.output_structure), recipe.definition.is_stateful, op, op.outputs

    return _apply_op_helper


@patch.replace("tensorflow.python.framework.ops:_create_graph_constant")
def _from_earlier_constants(todays: Function) -> Function:
    @functools.wraps(todays)
    def _create_graph_constant(
        value: Any, dtype: Any, shape: Any, name: Any, verify_shape: bool, allow_broadcast: bool
    ) -> tf.Tensor:
        graph = direct.plain_graph()
        stated = "Const" if name is None else name
        is_direct = graph is not None and direct.is_possible(graph, stated)
        form = constants.form_for(value, dtype, shape, verify_shape, allow_broadcast) if is_direct else None
        if form is None:
            return todays(value, dtype, shape, name, verify_shape, allow_broadcast)
        return direct.make(graph, form, stated).outputs[0]

    return _create_graph_constant
