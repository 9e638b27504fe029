"""Starts a new model's variables from an earlier model's."""

import collections
import re
from collections.abc import Iterable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._log import log, notes
from legacy_train._tf import saving
from legacy_train._types import Path, Variable
from legacy_train.storage import checkpoints

_STATISTICS = ("moving_mean", "moving_variance")
_MOST_NAMED = 8


class WarmStartSettings(
    collections.namedtuple(
        "WarmStartSettings",
        ["ckpt_to_initialize_from", "vars_to_warm_start", "var_name_to_vocab_info", "var_name_to_prev_var_name"],
    )
):
    """What to load from a checkpoint, a model folder or a SavedModel when `model_dir` has no checkpoint yet.

    `vars_to_warm_start` is one pattern, matched from the start of the names of the trainable variables; or a list of
    patterns, matched against all variables; or None, for only those in `var_name_to_vocab_info`.
    `var_name_to_prev_var_name` gives the source's name for a variable that was renamed.
    """

    def __new__(
        cls,
        ckpt_to_initialize_from: Path,
        vars_to_warm_start: str | Iterable[str | Variable] | None = ".*",
        var_name_to_vocab_info: dict[str, Any] | None = None,
        var_name_to_prev_var_name: dict[str, str] | None = None,
    ) -> "WarmStartSettings":
        if not ckpt_to_initialize_from:
            raise ValueError("WarmStartSettings needs ckpt_to_initialize_from, the checkpoint to start from.")
        return super().__new__(
            cls,
            ckpt_to_initialize_from,
            vars_to_warm_start,
            var_name_to_vocab_info or {},
            var_name_to_prev_var_name or {},
        )


def settings_from(source: Any) -> WarmStartSettings | None:
    if source is None or isinstance(source, WarmStartSettings):
        return source
    if isinstance(source, (str, bytes)) or hasattr(source, "__fspath__"):
        return WarmStartSettings(source)
    raise ValueError(f"warm_start_from must be a path or WarmStartSettings, not {source!r}.")


def apply(settings: WarmStartSettings) -> None:
    """Points the chosen variables' initialisers in the default graph at the source, and reports on the rest."""
    _check_patterns(settings.vars_to_warm_start)
    source, loaded = check(settings)
    variables = [part for parts in loaded.values() for part in parts]
    if variables or settings.var_name_to_vocab_info or settings.var_name_to_prev_var_name:
        tf.train.warm_start(source, variables, settings.var_name_to_vocab_info, settings.var_name_to_prev_var_name)
    _report(source, loaded)


def check(settings: WarmStartSettings) -> tuple[str, dict[str, list[Any]]]:
    """The source checkpoint and the variables that it is to fill, by name. Raises ValueError if any does not fit."""
    source = checkpoints.resolve(settings.ckpt_to_initialize_from)
    selection, vocabularies = settings.vars_to_warm_start, settings.var_name_to_vocab_info
    groups = saving.variables_by_name(selection)
    # Two patterns may match one variable, which TensorFlow would then take for a partitioned one.
    groups = {name: list({id(part): part for part in parts}.values()) for name, parts in groups.items()}
    loaded = {name: parts for name, parts in groups.items() if selection or name in vocabularies}
    _check_shapes(source, {name: parts for name, parts in loaded.items() if name not in vocabularies}, settings)
    return source, loaded


def _check_patterns(selection: Any) -> None:
    is_single = isinstance(selection, str)
    patterns = [selection] if is_single else selection if isinstance(selection, list) else []
    for pattern in (pattern for pattern in patterns if isinstance(pattern, str)):
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(f"The warm start pattern {pattern!r} is no regular expression: {error}.") from None
        if not (tf.trainable_variables if is_single else tf.global_variables)(pattern):
            candidates = tf.trainable_variables() if is_single else tf.global_variables()
            log.warning(
                "The warm start pattern '%s' matches no %svariable. Patterns match from the start of names such as %s.",
                pattern,
                "trainable " if is_single else "",
                _listing(variable.name for variable in candidates),
            )


def _check_shapes(source: str, groups: dict[str, list[Any]], settings: WarmStartSettings) -> None:
    shapes = tf.train.NewCheckpointReader(source).get_variable_to_shape_map()
    renames = settings.var_name_to_prev_var_name
    if not renames and "_CHECKPOINTABLE_OBJECT_GRAPH" in shapes:
        renames = saving.object_keys_by_variable_name(source)
    missing = [renames.get(name, name) for name in groups if renames.get(name, name) not in shapes]
    if missing:
        raise ValueError(
            f"Cannot warm-start: {source} has no {_listing(missing)}. Leave them out of vars_to_warm_start, or give "
            f"their old names in var_name_to_prev_var_name. It has {_listing(sorted(shapes))}."
        )
    for name, parts in groups.items():
        shape = saving.whole_shape(parts[0])
        saved = shapes[renames.get(name, name)]
        if not shape.is_compatible_with(saved):
            raise ValueError(
                f"Cannot warm-start {name}: its shape is {shape.as_list()} in the model, but {saved} in {source}. "
                "Leave it out of vars_to_warm_start, or give it a VocabInfo."
            )


def _report(source: str, loaded: dict[str, list[Any]]) -> None:
    parts = {id(part) for group in loaded.values() for part in group}
    fresh = [variable for variable in tf.global_variables() if id(variable) not in parts]
    fresh_names = [variable.name.partition(":")[0] for variable in fresh]
    fresh_weights = [name for name, variable in zip(fresh_names, fresh) if getattr(variable, "trainable", False)]
    notes.info(
        "Warm start from %s loads %d variables (%s). Fresh: %d trainable (%s) and %d others.",
        source,
        len(loaded),
        _listing(loaded),
        len(fresh_weights),
        _listing(fresh_weights),
        len(fresh) - len(fresh_weights),
    )
    loaded_scopes = {name.rpartition("/")[0] for name in loaded}
    left = [name for name in fresh_names if name.endswith(_STATISTICS) and name.rpartition("/")[0] in loaded_scopes]
    if left:
        log.warning(
            "Warm start leaves batch-norm statistics behind (%s), so evaluation is off until they are learnt again. "
            "One pattern matches only trainable variables. To load these too, give a list of patterns.",
            _listing(left),
        )


def _listing(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return (", ".join(names[:_MOST_NAMED]) or "none") + more
