"""Removes a model from its folder, and nothing else."""

import dataclasses
import os
import re

from legacy_train.storage import files, layout, removal

_TIMELINE = re.compile(r"timeline-\d+\.json")
_RESULTS_FOLDER = re.compile(r"eval(_.+)?|export")


@dataclasses.dataclass(frozen=True)
class Contents:
    """The names in a folder, sorted by whether training made them."""

    ours: list[str]
    others: list[str]
    has_model: bool


def contents(model_dir: str) -> Contents:
    names = [name for name in files.names_in(model_dir) if name != layout.LOCK_FILE]
    ours = {name for name in names if _is_ours(model_dir, name)}
    others = [name for name in names if name not in ours]
    return Contents(sorted(ours), others, has_model=any(map(_is_surely_a_models, ours)))


def remove_model(model_dir: str) -> None:
    """Only the holder of the folder's lock may call this."""
    for name in contents(model_dir).ours:
        removal.erase(os.path.join(model_dir, name))
    removal.remove_input_positions(model_dir)


def _is_surely_a_models(name: str) -> bool:
    is_checkpoint = layout.is_our_checkpoint_file(name) or name == layout.BASENAME or layout.step_of(name) is not None
    return is_checkpoint or name == layout.GRAPH_FILE or name.startswith(layout.EVENTS_PREFIX)


def _is_ours(model_dir: str, name: str) -> bool:
    path = os.path.join(model_dir, name)
    if files.is_link(path):
        return False
    if removal.is_unfinished_save(model_dir, name):
        return True
    if name in layout.RECORDS:
        return files.is_record(path)
    if not files.is_folder(path):
        return _is_surely_a_models(name) or name == layout.STATE_FILE or bool(_TIMELINE.fullmatch(name))
    if name == layout.DAMAGED_FOLDER:
        return _holds_only_checkpoints(path)
    if name == layout.POSITION_FOLDER:
        return all(layout.position_step(inner) is not None for inner in files.names_in(path))
    return bool(_RESULTS_FOLDER.fullmatch(name)) and _holds_only_results(path)


def _holds_only_checkpoints(folder: str) -> bool:
    paths = [os.path.join(folder, name) for name in files.names_in(folder)]
    return bool(paths) and all(
        _holds_only_checkpoints(path)
        if removal.is_real_folder(path)
        else layout.is_our_checkpoint_file(os.path.basename(path))
        for path in paths
    )


def _holds_only_results(folder: str) -> bool:
    """Whether a folder holds nothing but event files and exports, and no link."""
    names = files.names_in(folder)
    is_named_by_time = os.path.basename(folder).removeprefix(layout.EXPORT_STAGE_PREFIX).isdecimal()
    if is_named_by_time and layout.is_saved_model(names):
        return True
    for name in names:
        path = os.path.join(folder, name)
        if files.is_link(path):
            return False
        if not (_holds_only_results(path) if files.is_folder(path) else name.startswith(layout.EVENTS_PREFIX)):
            return False
    return True
