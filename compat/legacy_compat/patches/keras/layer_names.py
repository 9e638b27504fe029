"""In a layer's default name digits belong to a word, as in 1.15's `conv_lst_m2d`. Checkpoints hold these names."""

import re

from tf_keras.src.utils import generic_utils

_WORD_AFTER_A_CHARACTER = re.compile(r".[A-Z][a-z\d]+")
_CHANGE_OF_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")


def apply() -> None:
    todays = generic_utils.to_snake_case

    def to_snake_case(name: str) -> str:
        spaced = _WORD_AFTER_A_CHARACTER.sub(lambda found: f"{found[0][0]}_{found[0][1:]}", name)
        return todays(_CHANGE_OF_CASE.sub("_", spaced).lower())

    generic_utils.to_snake_case = to_snake_case
