"""The local headers that C and C++ sources include, which have to travel with them."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from counterexample.client import read_file
from counterexample.limits import MAX_HEADERS
from counterexample.text_files import plain_spaces, to_text
from counterexample.v1.sandbox_pb2 import File

# Nothing else is read, so that code which is not trusted cannot have a key file sent along.
_ENDINGS = (".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".inl", ".ipp", ".tcc")
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\n\0]{1,200})"', re.MULTILINE)


def local_headers(sources: Iterable[File]) -> list[File]:
    """Each by its path from the folder of the source that leads to it. One that is missing is left to the compiler."""
    found: dict[str, File] = {}
    pending = [(Path(each.name).parent, "", each) for each in sources if each.name.lower().endswith(_ENDINGS)]
    while pending and len(found) <= MAX_HEADERS:
        root, folder, source = pending.pop()
        for included in _INCLUDE.findall(plain_spaces(to_text(source.content) or "")):
            name = os.path.normpath(os.path.join(folder, included))
            is_header = all(each.lower().endswith(_ENDINGS) for each in (name, os.path.realpath(root / name)))
            if is_header and not os.path.isabs(name) and name not in found and os.path.isfile(root / name):
                found[name] = File(name=name, content=read_file(root / name).content)
                pending.append((root, os.path.dirname(name), found[name]))
    return list(found.values())
