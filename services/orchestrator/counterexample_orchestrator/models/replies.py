"""Reading a reply: JSON against its schema, or code from its fence."""

import json
import re
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from counterexample_orchestrator.languages import fences
from counterexample_orchestrator.spec.generators import first_error

Shape = TypeVar("Shape", bound=BaseModel)

ANY_JSON = {"type": "json_object"}


class Flawed(Exception):
    """What is wrong with a reply, in words that the model can act on."""


def strict_json(shape: type[BaseModel]) -> dict[str, Any]:
    schema = {"name": shape.__name__.strip("_").lower(), "strict": True, "schema": shape.model_json_schema()}
    return {"type": "json_schema", "json_schema": schema}


def parse_json(reply: str, shape: type[Shape]) -> Shape:
    """Tolerates a fence or prose around the object."""
    text = next(
        (body for _, body, _ in reversed(fences.blocks(without_reasoning(reply))) if body.lstrip().startswith("{")),
        without_reasoning(reply),
    )
    try:
        found, _ = json.JSONDecoder().raw_decode(text, max(0, text.find("{")))
        # By way of bytes, so that no lone surrogate gets through.
        return shape.model_validate_json(json.dumps(found, ensure_ascii=False).encode(errors="replace"))
    except ValidationError as error:
        raise Flawed(first_error(error)) from None
    except (ValueError, RecursionError):
        raise Flawed("it is not one JSON object") from None


def python_code(reply: str, function: str) -> str:
    """The last block that defines the function, since drafts come before the answer."""
    blocks = [
        body
        for language, body, _ in fences.blocks(without_reasoning(reply))
        if language in ("", "py", "python", "python3")
    ]
    if not blocks:
        raise Flawed("it has no Python code in a fenced block")
    return next((body for body in reversed(blocks) if re.search(rf"\bdef {re.escape(function)}\(", body)), blocks[-1])


def without_reasoning(reply: str) -> str:
    """Some servers leave the reasoning in the content."""
    return reply.rpartition("</think>")[2].replace("\r\n", "\n")
