"""Arguments between Python and the contract's `Value`, exactly."""

from decimal import Decimal
from typing import Any

from counterexample.v1.report_pb2 import Entries, Value, Values


def to_message(value: Any) -> Value:
    match value:
        case bool():
            return Value(boolean=value)
        case int():
            return Value(integer=str(Decimal(value)))  # str(int) refuses more than 4,300 digits
        case float():
            return Value(real=value)
        case str():
            return Value(text=value.encode(errors="surrogatepass"))
        case dict():
            return Value(map=Entries(keys=map(to_message, value), values=map(to_message, value.values())))
        case set():
            return Value(
                set=Values(items=map(to_message, sorted(value, key=lambda member: (len(repr(member)), repr(member)))))
            )
        case tuple():
            return Value(tuple=Values(items=map(to_message, value)))
        case _ if value in (None,):  # by equality, which JavaScript's `undefined` passes too
            return Value()
    return Value(list=Values(items=map(to_message, value)))


def from_message(message: Value) -> Any:
    match kind := message.WhichOneof("kind"):
        case None:
            return None
        case "integer":
            return int(Decimal(message.integer))
        case "text":
            return message.text.decode(errors="surrogatepass")
        case "map":
            return dict(zip(map(from_message, message.map.keys), map(from_message, message.map.values), strict=True))
        case "list" | "tuple" | "set":
            return {"list": list, "tuple": tuple, "set": set}[kind](map(from_message, getattr(message, kind).items))
    return getattr(message, kind)
