"""`HParams`: named, typed settings that a string or JSON can override."""

import json
import numbers
import re
from typing import Any

_ASSIGNMENT = re.compile(
    r"(?P<name>[a-zA-Z][\w.]*)(?:\[\s*(?P<index>\d+)\s*\])?\s*=\s*(?:(?P<one>[^,\[]*)|\[(?P<many>[^\]]*)\])(?:$|,\s*)"
)
_BOOLEANS = {"true": True, "True": True, "false": False, "False": False}


def _parse(name: str, kind: type, text: str) -> Any:
    try:
        if kind is bool:
            return _BOOLEANS[text] if text in _BOOLEANS else bool(int(text))
        return kind(text)
    except ValueError:
        raise ValueError(f"Could not parse {text!r} as the {kind.__name__} hyperparameter {name!r}.") from None


def parse_values(values: str, type_map: dict[str, type], ignore_unknown: bool = False) -> dict[str, Any]:
    """Reads "a=1,b=[2,3],c[0]=4" into a dictionary. Indexed names give a dictionary from index to value."""
    parsed: dict[str, Any] = {}
    position = 0
    while position < len(values):
        found = _ASSIGNMENT.match(values, position)
        if not found:
            raise ValueError(f"Malformed hyperparameter value: {values[position:]}")
        position = found.end()
        name, index, one, many = found.group("name", "index", "one", "many")
        if name not in type_map:
            if ignore_unknown:
                continue
            raise ValueError(f"Unknown hyperparameter type for {name}")
        if index is not None and many is not None:
            raise ValueError(f"{name}[{index}] takes one value, not a list.")
        if many is None:
            value = _parse(name, type_map[name], one)
        else:
            value = [_parse(name, type_map[name], item) for item in re.split("[ ,]", many) if item]
        holder, key = (parsed, name) if index is None else (parsed.setdefault(name, {}), int(index))
        if not isinstance(holder, dict) or key in holder:
            raise ValueError(f"Multiple assignments to {name!r} in {values}")
        holder[key] = value  # type: ignore[index]
    return parsed


def _converted(name: str, kind: type, value: Any) -> Any:
    """`value` as a `kind`, unless that would change its meaning, as making 1.5 an integer would."""
    if kind is type(None):
        return value
    fits = issubclass(kind, bool) == isinstance(value, bool) and all(
        isinstance(value, family)
        for family in ((str, bytes), numbers.Integral, numbers.Number)
        if issubclass(kind, family)
    )
    if not fits:
        raise ValueError(f"Could not cast the value {value!r} of hyperparameter {name!r} to {kind.__name__}.")
    return value if isinstance(value, kind) else kind(value)


class HParams:
    """Each keyword becomes an attribute, whose first value fixes its type.

    hparams = HParams(rate=0.1, units=[8, 4]).parse("rate=0.01,units=[3,2,1]")
    """

    _HAS_DYNAMIC_ATTRIBUTES = True

    def __init__(self, hparam_def: Any = None, model_structure: Any = None, **kwargs: Any) -> None:
        self._hparam_types: dict[str, tuple[type, bool]] = {}
        self._model_structure = model_structure
        if hparam_def:
            if kwargs:
                raise ValueError("Give hparam_def or keyword values, not both.")
            from legacy_compat.contrib.training import hparam_proto

            kwargs = hparam_proto.decode(hparam_def)
        for name, value in kwargs.items():
            self.add_hparam(name, value)

    def add_hparam(self, name: str, value: Any) -> None:
        if getattr(self, name, None) is not None:
            raise ValueError(f"Hyperparameter name is reserved: {name}")
        is_list = isinstance(value, (list, tuple))
        if is_list and not value:
            raise ValueError(f"The list {name!r} is empty, so its type is unknown.")
        self._hparam_types[name] = (type(value[0] if is_list else value), is_list)
        setattr(self, name, value)

    def set_hparam(self, name: str, value: Any) -> None:
        kind, is_list = self._hparam_types[name]
        if is_list != isinstance(value, list):
            raise ValueError(
                f"The hyperparameter {name!r} takes {'a list' if is_list else 'one value'}, not {value!r}."
            )
        setattr(self, name, [_converted(name, kind, x) for x in value] if is_list else _converted(name, kind, value))

    def del_hparam(self, name: str) -> None:
        if hasattr(self, name):
            delattr(self, name)
            del self._hparam_types[name]

    def parse(self, values: str) -> "HParams":
        """Overrides from "name=value,name=[value,value]"."""
        return self.override_from_dict(
            parse_values(values, {name: kind for name, (kind, _) in self._hparam_types.items()})
        )

    def parse_json(self, values_json: str) -> "HParams":
        return self.override_from_dict(json.loads(values_json))

    def override_from_dict(self, values_dict: dict[str, Any]) -> "HParams":
        for name in values_dict:
            self.set_hparam(name, values_dict[name])
        return self

    def set_from_map(self, values_map: dict[str, Any]) -> "HParams":
        return self.override_from_dict(values_map)

    def set_model_structure(self, model_structure: Any) -> None:
        self._model_structure = model_structure

    def get_model_structure(self) -> Any:
        return self._model_structure

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._hparam_types}

    def get(self, key: str, default: Any = None) -> Any:
        """The value, or `default` if there is no such name. A default of the wrong type is an error."""
        if key not in self._hparam_types:
            return default
        if default is not None:
            kind, is_list = self._hparam_types[key]
            if is_list != isinstance(default, list):
                raise ValueError(f"The default {default!r} does not fit the hyperparameter {key!r}.")
            for item in default if is_list else [default]:
                _converted(key, kind, item)
        return getattr(self, key)

    def to_json(self, indent: int | None = None, separators: Any = None, sort_keys: bool = False) -> str:
        return json.dumps(self.values(), indent=indent, separators=separators, sort_keys=sort_keys)

    def to_proto(self, export_scope: Any = None) -> Any:
        from legacy_compat.contrib.training import hparam_proto

        return hparam_proto.encode(self.values(), self._hparam_types)

    @staticmethod
    def from_proto(hparam_def: Any, import_scope: Any = None) -> "HParams":
        return HParams(hparam_def)

    def __contains__(self, key: str) -> bool:
        return key in self._hparam_types

    def __str__(self) -> str:
        return ",".join(f"{name}={value}" for name, value in self.values().items())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({sorted(self.values().items())})"
