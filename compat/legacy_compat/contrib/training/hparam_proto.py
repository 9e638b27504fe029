"""The message `tensorflow.HParamDef`, in the old wire format."""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_Field = descriptor_pb2.FieldDescriptorProto
# Kind -> its Python types, its wire type, and the field numbers of one value and of a list. Booleans are integers too.
_KINDS: dict[str, tuple[Any, Any, int, int]] = {
    "bool": (bool, _Field.TYPE_BOOL, 7, 8),
    "int64": (int, _Field.TYPE_INT64, 1, 4),
    "float": (float, _Field.TYPE_FLOAT, 2, 5),
    "bytes": ((str, bytes), _Field.TYPE_BYTES, 3, 6),
}


def _message_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="hparam.proto", package="tensorflow", syntax="proto3")
    top = file.message_type.add(name="HParamDef")
    value = top.nested_type.add(name="HParamType", oneof_decl=[{"name": "kind"}])
    for kind, (_, wire_type, single, several) in _KINDS.items():
        holder = top.nested_type.add(name=f"{kind.title()}List")
        holder.field.add(name="value", number=1, type=wire_type, label=_Field.LABEL_REPEATED)
        value.field.add(name=f"{kind}_value", number=single, type=wire_type, oneof_index=0)
        value.field.add(name=f"{kind}_list", number=several, type_name=holder.name, oneof_index=0)
    entry = top.nested_type.add(name="HparamEntry", options={"map_entry": True})
    entry.field.add(name="key", number=1, type=_Field.TYPE_STRING)
    entry.field.add(name="value", number=2, type_name=value.name)
    top.field.add(name="hparam", number=1, type_name=entry.name, label=_Field.LABEL_REPEATED)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("tensorflow.HParamDef"))


HParamDef = _message_class()


def encode(values: dict[str, Any], types: dict[str, tuple[type, bool]]) -> Any:
    message = HParamDef()
    for name, (python_type, is_list) in types.items():
        kind = next((kind for kind, (family, *_) in _KINDS.items() if issubclass(python_type, family)), None)
        if kind is None:
            raise ValueError(f"The hyperparameter {name!r} is a {python_type.__name__}, which HParamDef cannot hold.")
        items = [x.encode() if isinstance(x, str) else x for x in (values[name] if is_list else [values[name]])]
        if is_list:
            getattr(message.hparam[name], f"{kind}_list").value.extend(items)
        else:
            setattr(message.hparam[name], f"{kind}_value", items[0])
    return message


def decode(message: Any) -> dict[str, Any]:
    values = {}
    for name, entry in message.hparam.items():
        field = entry.WhichOneof("kind")
        held, is_list = getattr(entry, field), field.endswith("_list")
        items = [x.decode() if isinstance(x, bytes) else x for x in (held.value if is_list else [held])]
        values[name] = items if is_list else items[0]
    return values
