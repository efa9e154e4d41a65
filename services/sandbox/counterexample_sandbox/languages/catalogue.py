"""Languages as data: ours, and an operator's on top."""

import re
import shlex
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from counterexample.errors import InvalidInput
from counterexample.text_files import plain_spaces, read_settings_file

_OURS = Path(__file__).with_name("catalogue.toml")
_HARNESSES = {"@python_startup.py": (_OURS.parent / "harnesses/python_startup.py").read_text(encoding="utf-8")}
# pydantic's own engine takes a tenth of a second to compile the patterns below.
_STRICT = ConfigDict(extra="forbid", frozen=True, regex_engine="python-re")


def _command(text: str) -> str:
    if not shlex.split(text) or "\0" in text:
        raise ValueError("it is not a command")
    if "=" in shlex.split(text)[0]:
        raise ValueError("it must begin with a program; set variables in `environment`")
    return text


Command = Annotated[str, AfterValidator(_command)]
FileName = Annotated[str, Field(pattern=r"^\.?[\w+-][\w.+-]{0,100}\Z")]
Id = Annotated[int, Field(ge=1, lt=2**31)]
Version = Annotated[str, Field(pattern=r"^[0-9]{1,9}(\.[0-9]{1,9})*\Z")]
Environment = dict[Annotated[str, Field(pattern=r"^\w+\Z")], Annotated[str, Field(pattern=r"^[^\x00]*\Z")]]
Files = dict[
    Annotated[str, Field(pattern=r"^(\.?[\w+-][\w.+-]{0,100}/)?\.?[\w+-][\w.+-]{0,100}\Z")],
    Annotated[str, AfterValidator(lambda text: _HARNESSES.get(text, text))],
]


def as_numbers(version: str) -> list[int]:
    """Trailing zeros are dropped, so that 14 is no older than 14.0."""
    return [int(number) for number in re.sub(r"(\.0+)+$", "", version).split(".")]


class Changes(BaseModel):
    """What an entry says for newer versions of its tools."""

    model_config = _STRICT

    compile: Command | None = None
    run: Command | None = None
    environment: Environment | None = None
    files: Files | None = None


class Fallback(BaseModel):
    """Options that make a newer compiler accept what the one that these ids name does."""

    model_config = _STRICT

    ids: list[Id] = []
    options: Annotated[str, Field(pattern=r"^[^\x00]*\Z")] = ""


class Language(BaseModel):
    model_config = _STRICT

    name: str = Field(min_length=1, max_length=200)
    ids: list[Id]
    versions: dict[Id, Version] = {}
    since: dict[Version, Changes] = {}
    source_file: FileName | None = None
    compile: Command | None = None
    run: Command
    print_version: Command | None = None
    proof: str
    environment: Environment = {}
    files: Files = {}
    files_for: list[str] = []
    fallback: Fallback = Fallback()
    readable: list[str] = []
    compiler_cache: FileName | None = None
    out_of_memory: str | None = None
    verbatim: bool = False

    @model_validator(mode="before")
    @classmethod
    def _list_ids(cls, entry: dict[str, Any]) -> dict[str, Any]:
        return {"ids": list(entry["versions"])} | entry if isinstance(entry.get("versions"), dict) else entry

    @model_validator(mode="after")
    def _check_version(self) -> Self:
        if ("{version}" in self.name or self.versions or self.since) and not self.print_version:
            raise ValueError("a name with {version}, `versions` and `since` need print_version")
        return self

    def ids_for(self, version: str | None) -> list[int]:
        """Returns those that name no newer version."""
        found = as_numbers(version or "0")
        return [number for number in self.ids if as_numbers(self.versions.get(number, "0")) <= found]

    def for_version(self, version: str) -> Self:
        changed = self
        for first in sorted(self.since, key=as_numbers):
            if as_numbers(first) <= as_numbers(version):
                changed = changed.model_copy(update=self.since[first].model_dump(exclude_none=True))
        return changed.filled("{version}", version)

    def filled(self, slot: str, value: str) -> Self:
        texts = {name: getattr(self, name) for name in ("name", "compile", "run", "print_version")}
        return self.model_copy(update={name: text.replace(slot, value) for name, text in texts.items() if text})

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
                added = Language.model_validate(_inherited(languages, key, entry) | entry)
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


def _inherited(languages: dict[str, Language], key: str, entry: dict[str, object]) -> dict[str, object]:
    """Returns the keys of the entry that this one changes or is `like`. What it gives holds for every version."""
    like = entry.pop("like", None)
    if like is not None and str(like) not in languages:
        raise InvalidInput(f"languages.{key}.like: there is no earlier entry named {like!r}")
    # A whole entry stands alone, so that it means the same once we add one by its name.
    is_whole = like is None and entry.keys() >= {"name", "ids", "source_file", "run", "proof"}
    if is_whole or not (earlier := languages.get(str(like or key))):
        return {}
    since = {first: changes.model_dump(exclude=set(entry)) for first, changes in earlier.since.items()}
    return earlier.model_dump(exclude={"ids", "versions", "fallback"} if like else set()) | {"since": since}
