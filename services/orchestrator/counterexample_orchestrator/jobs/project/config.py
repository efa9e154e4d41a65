"""A project's counterexample.toml."""

import tomllib
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from counterexample.errors import InvalidInput
from counterexample.inputs.config import CONFIG
from counterexample_orchestrator.spec import files
from counterexample_orchestrator.spec.generators import first_error

Patterns = Annotated[list[Annotated[str, Field(min_length=1, max_length=500)]], Field(max_length=500)]


class RuleConfig(BaseModel, extra="forbid"):
    id: str = Field(pattern=r"^\w[\w .-]*$", max_length=80)
    hint: str = Field("", max_length=4000)
    memory_limit: int | None = Field(None, ge=64, le=16384)

    command: str = Field("", max_length=20_000, pattern=r"^[^\x00]*$")
    junit: str = ""
    timeout: float = Field(120, gt=0, le=3600)

    property: str = ""
    require: list[str] = []
    inputs: int | None = Field(None, ge=1, le=10**9)
    time_limit: float | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if bool(self.command.strip()) == bool(self.property):
            raise ValueError("a rule needs either `command` or `property`")
        foreign = {"require", "inputs", "time_limit"} if self.command else {"junit", "timeout"}
        if misplaced := foreign & self.model_fields_set:
            raise ValueError(f"`{min(misplaced)}` is for a {'property' if self.command else 'command'} rule")
        return self


class ConcurrencyConfig(BaseModel, extra="forbid"):
    sources: Patterns = Field(min_length=1)
    oracle: str = Field("", max_length=500)
    hook: str = Field("", pattern=r"^(?:[A-Za-z_][\w:]{0,99})?$")
    include: Patterns = []
    flags: list[str] = []
    arguments: list[str] = []
    stdin: str = Field("", max_length=500)
    accept_races: list[str] = []
    weak_memory: bool = True
    compiler: Literal["", "gcc", "clang"] = ""
    schedules: int = Field(10_000, ge=1, le=10**8)
    max_steps: int | None = Field(None, ge=100, le=10**7)
    timeout: float = Field(20, gt=0, le=600)


class Config(BaseModel, extra="forbid"):
    version: Literal[1] = 1
    description: str = ""
    editable: Patterns = []
    protected: Patterns = []
    # The client reads these two, as it gathers the files.
    include: Patterns = []
    exclude: Patterns = []
    rule: list[RuleConfig] = Field([], max_length=200)
    concurrency: ConcurrencyConfig | None = None
    review: dict[str, Any] = {}  # a review reads it


def parse(content: bytes) -> Config:
    text = files.plain_spaces_outside_strings(files.decode(CONFIG, content).text)
    try:
        table: dict[str, Any] = tomllib.loads(text)
        if not table.get("rule") and "concurrency" not in table:
            raise InvalidInput(f"{CONFIG} has no [[rule]]; give one with an `id`, and a `command` or a `property`")
        config = Config.model_validate(table)
    except ValidationError as error:
        raise InvalidInput(f"{CONFIG}: {first_error(error).replace('Value error, ', '')}") from None
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{CONFIG} is not valid TOML: {error}") from None
    ids = [rule.id for rule in config.rule]
    if twice := next((rule_id for rule_id in ids if ids.count(rule_id) > 1), None):
        raise InvalidInput(f"{CONFIG}: two rules have the id {twice}")
    return config
