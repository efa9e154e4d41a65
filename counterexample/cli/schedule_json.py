"""A failing schedule as JSON."""

from typing import Any

from counterexample.report.words import word
from counterexample.v1.concurrency_pb2 import ScheduleFailure, ScheduleFinding


def finding(found: ScheduleFinding) -> dict[str, Any]:
    from google.protobuf.json_format import MessageToDict

    fields = MessageToDict(found, preserving_proto_field_name=True, always_print_fields_with_no_presence=True)
    return fields | {"kind": word(ScheduleFailure, found.kind), "file": found.place.file, "line": found.place.line}
