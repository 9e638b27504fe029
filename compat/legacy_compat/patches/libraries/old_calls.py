"""Calls whose arguments have since been renamed, or must now be given by name."""

import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

from legacy_compat import callers


class Old(NamedTuple):
    order: str = ""  # the old order of the arguments, by today's names
    renamed: str = ""  # old=new
    defaults: dict[str, Any] = {}  # those that changed


_SPECTRUM = "y sr S n_fft hop_length"
_REFLECTED = {"pad_mode": "reflect"}
_CLASSIFICATION = "y_true y_pred labels pos_label average sample_weight"
_LIBROSA_CORE = {
    "istft": Old("stft_matrix hop_length win_length window center"),
    "load": Old("path sr mono offset duration dtype res_type"),
    "resample": Old("y orig_sr target_sr res_type fix scale"),
    "stft": Old("y n_fft hop_length win_length window center dtype pad_mode", defaults=_REFLECTED),
    "amplitude_to_db": Old("S ref amin top_db"),
    "power_to_db": Old("S ref amin top_db"),
    "get_duration": Old(_SPECTRUM, "filename=path"),
}
CALLS: dict[str, dict[str, Old]] = {
    "librosa": _LIBROSA_CORE,
    "librosa.core": _LIBROSA_CORE,
    "librosa.effects": {
        "pitch_shift": Old("y sr n_steps bins_per_octave"),
        "split": Old("y top_db ref frame_length hop_length"),
        "time_stretch": Old("y rate"),
        "trim": Old("y top_db ref frame_length hop_length"),
    },
    "librosa.feature": {
        "chroma_stft": Old("y sr S norm n_fft hop_length", defaults=_REFLECTED),
        "melspectrogram": Old(_SPECTRUM, defaults=_REFLECTED),
        "mfcc": Old("y sr S n_mfcc", defaults=_REFLECTED),
        "rms": Old("y S frame_length hop_length", defaults=_REFLECTED),
        "spectral_centroid": Old(_SPECTRUM, defaults=_REFLECTED),
    },
    "librosa.filters": {"mel": Old("sr n_fft n_mels fmin fmax htk norm")},
    "librosa.util": {
        "fix_length": Old("data size axis"),
        "frame": Old("x frame_length hop_length"),
        "pad_center": Old("data size axis"),
    },
    "sklearn.metrics": {
        **dict.fromkeys(("f1_score", "precision_score", "recall_score"), Old(_CLASSIFICATION)),
        "accuracy_score": Old("y_true y_pred normalize sample_weight"),
        "average_precision_score": Old("y_true y_score average"),
        "classification_report": Old("y_true y_pred labels target_names sample_weight digits"),
        "confusion_matrix": Old("y_true y_pred labels sample_weight"),
        "precision_recall_curve": Old(renamed="probas_pred=y_score"),
        "roc_auc_score": Old("y_true y_score average sample_weight"),
        "roc_curve": Old("y_true y_score pos_label sample_weight drop_intermediate"),
    },
    "sklearn.utils.class_weight": {"compute_class_weight": Old("class_weight classes y")},
    # For a class, it is the arguments of its constructor.
    "sklearn.manifold": {"TSNE": Old(renamed="n_iter=max_iter")},
    "sklearn.preprocessing": {
        "OneHotEncoder": Old(renamed="sparse=sparse_output"),
        "label_binarize": Old("y classes"),
        "normalize": Old("X norm axis copy"),
    },
    "sklearn.model_selection": dict.fromkeys(("KFold", "StratifiedKFold"), Old("self n_splits shuffle random_state")),
    "matplotlib.axes": {
        "Axes.grid": Old(renamed="b=visible"),
        "Axes.annotate": Old(renamed="s=text"),
    },
    "matplotlib.pyplot": {
        "annotate": Old(renamed="s=text"),
        "grid": Old(renamed="b=visible"),
        "hist": Old(renamed="normed=density"),
        "subplot": Old(renamed="axisbg=facecolor"),
    },
}


def adapter(order: str = "", renamed: str = "", defaults: Any = None) -> Callable[..., Any]:
    """An adapter for `callers.adapt`. Its arguments are the fields of `Old`."""
    names = order.split()
    new_names = dict(word.split("=") for word in renamed.split())
    keep = 1 if names[:1] == ["self"] else 0

    def call(todays: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        named = {new_names.get(name, name): value for name, value in kwargs.items()}
        if keep < len(args) <= len(names):
            named = dict(**dict(zip(names[keep:], args[keep:])), **named)
            args = args[:keep]
        return todays(*args, **{**(defaults or {}), **named})

    return call


def apply(module: ModuleType) -> None:
    for path, old in CALLS[module.__name__].items():
        name, _, method = path.partition(".")
        if module.__name__.startswith("librosa") and name not in vars(module):
            callers.adapt(module, name, adapter(*old))  # Loading it now to look at it would take seconds.
            continue
        found: Any = getattr(module, name, None)
        if found is None:
            continue
        # An older release of the library may not have the new names yet.
        taken = inspect.signature(getattr(found, method) if method else found).parameters
        renamed = [word for word in old.renamed.split() if word.partition("=")[0] not in taken]
        call = adapter(old.order, " ".join(renamed), old.defaults)
        if isinstance(found, type):
            callers.adapt_method(found, method or "__init__", call)
        else:
            callers.adapt(module, name, call)
