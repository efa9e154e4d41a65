"""The `--spec` file, in TOML or JSON. Imported only when there is one, since pydantic is slow to load."""

import json
import tomllib
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from counterexample.errors import InvalidInput
from counterexample_orchestrator.problem.files import TextFile, plain_spaces_outside_strings


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class SpecExample(_Strict):
    args: list[Any]
    expected: Any = None


class SpecFile(_Strict):
    version: Literal[1] = 1
    function: str = ""
    parameters: dict[str, str] = {}
    require: list[str] = []
    examples: list[SpecExample] = []
    tolerance: float | None = Field(None, ge=0, le=1)
    any_order: bool | None = None
    time_limit: float | None = None
    memory_limit: int | None = None


def parse(file: TextFile) -> SpecFile:
    text = plain_spaces_outside_strings(file.text)
    is_json = text.lstrip().startswith("{") or file.name.lower().endswith(".json")
    try:
        return SpecFile.model_validate(json.loads(text) if is_json else tomllib.loads(text))
    except ValidationError as error:
        first = error.errors()[0]
        known = f"; the keys are {', '.join(SpecFile.model_fields)}" if first["type"] == "extra_forbidden" else ""
        raise InvalidInput(f"{file.name}: {'.'.join(map(str, first['loc']))}: {first['msg']}{known}") from None
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{file.name} is not valid {'JSON' if is_json else 'TOML'}: {error}") from None
