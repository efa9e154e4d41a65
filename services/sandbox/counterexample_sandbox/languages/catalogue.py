"""Languages as data: ours, and an operator's on top."""

import shlex
import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from counterexample.errors import InvalidInput
from counterexample.text_files import plain_spaces, read_settings_file

_OURS = Path(__file__).with_name("catalogue.toml")


def _command(text: str) -> str:
    if not shlex.split(text) or "\0" in text:
        raise ValueError("it is not a command")
    if "=" in shlex.split(text)[0]:
        raise ValueError("it must begin with a program; set variables in `environment`")
    return text


Command = Annotated[str, AfterValidator(_command)]
FileName = Annotated[str, Field(pattern=r"^\.?[\w+-][\w.+-]{0,100}$")]


class Language(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(min_length=1, max_length=200)
    ids: list[Annotated[int, Field(ge=1, lt=2**31)]]
    source_file: FileName | None = None
    compile: Command | None = None
    run: Command
    print_version: Command | None = None
    proof: str
    environment: dict[Annotated[str, Field(pattern=r"^\w+$")], Annotated[str, Field(pattern=r"^[^\x00]*$")]] = {}
    readable: list[str] = []
    compiler_cache: FileName | None = None
    out_of_memory: str | None = None
    verbatim: bool = False

    @model_validator(mode="after")
    def _check_version(self) -> Self:
        if "{version}" in self.name and not self.print_version:
            raise ValueError("a name with {version} needs print_version")
        return self

    @property
    def is_project(self) -> bool:
        return self.source_file is None

    @property
    def tools(self) -> list[str]:
        """The programs that it needs installed. The first decides which installation is used."""
        starts = (shlex.split(command)[0] for command in (self.compile, self.run, self.print_version) if command)
        return list(dict.fromkeys(word for word in starts if not word.startswith("./")))


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1] = 1
    languages: dict[str, dict[str, object]] = {}


def load(operators: str | None = None) -> dict[str, Language]:
    """An operator's entry changes the keys that it gives of ours by that name, and takes over the ids that it lists."""
    languages: dict[str, Language] = {}
    for path in filter(None, (str(_OURS), operators)):
        place: tuple[str, ...] = ()
        try:
            for key, entry in _File.model_validate(
                tomllib.loads(plain_spaces(read_settings_file(path)))
            ).languages.items():
                place = "languages", key
                added = Language.model_validate((languages[key].model_dump() if key in languages else {}) | entry)
                for other, language in languages.items():
                    kept = [number for number in language.ids if number not in added.ids]
                    languages[other] = language.model_copy(update={"ids": kept})
                languages[key] = added
        except ValidationError as error:
            first = error.errors()[0]
            raise InvalidInput(f"{path}: {'.'.join(map(str, (*place, *first['loc'])))}: {first['msg']}") from None
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InvalidInput(f"{path} is not valid TOML: {error}") from None
    return {key: language for key, language in languages.items() if language.ids}
