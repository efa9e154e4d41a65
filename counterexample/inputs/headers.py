"""The local headers that C and C++ sources include, which have to travel with them."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from counterexample.client import read_file
from counterexample.inputs.includes import Includes, placeholder
from counterexample.limits import MAX_HEADERS
from counterexample.text_files import lossy_text, plain_spaces
from counterexample.v1.sandbox_pb2 import File

# Nothing else is read, so that code which is not trusted cannot have a key file sent along.
_ENDINGS = (".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".inl", ".ipp", ".tcc")
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n\0]{1,200})[">]', re.MULTILINE)


def local_headers(sources: Iterable[File], flags: Sequence[str] = ()) -> list[File]:
    """Each by its path from the folder of the source that leads to it. One that is missing is left to the compiler."""
    found: dict[str, File] = {}
    includes = Includes()
    searched = re.findall(r"(?:^|\0)-I\0?([^\0]+)", "\0".join(flags))
    pending = [(Path(each.name).parent, "", each) for each in sources if each.name.lower().endswith(_ENDINGS)]
    while pending and len(found) <= MAX_HEADERS:
        root, folder, source = pending.pop()
        text = plain_spaces(lossy_text(source.content))
        for included in _INCLUDE.findall(text):
            # One that -I leads to is sent as if it were beside the source.
            places = [(root, os.path.normpath(os.path.join(folder, included)))]
            places += [(Path(each), os.path.normpath(included)) for each in searched]
            for base, name in places:
                is_header = all(each.lower().endswith(_ENDINGS) for each in (name, os.path.realpath(base / name)))
                if not is_header or os.path.isabs(name) or name in found or not os.path.isfile(base / name):
                    continue
                if includes.sends(base / name, base):
                    found[name] = File(name=name, content=read_file(base / name).content)
                    pending.append((base, os.path.dirname(name), found[name]))
                elif "__has_include" not in text:  # which would take the placeholder for the header
                    found[name] = File(name=name, content=placeholder("have git track it, as with `git add -f`"))
    return list(found.values())
