"""The collections of the module gods, which LeetCode supplies in both of its versions.

Ours are generic types in the solution's own package, so each `treemap.Map` and the like is rewritten to name one.
"""

from tree_sitter import Node

from counterexample.errors import InvalidInput
from counterexample_orchestrator.languages import syntax
from counterexample_orchestrator.languages.syntax import Edit, field, text
from counterexample_orchestrator.spec.files import TextFile

HARNESSES = ("sorted.go", "queues.go")

_MODULE = "github.com/emirpasic/gods/"
_TYPES = {
    **dict.fromkeys(("redblacktree", "avltree"), "Tree"),
    **dict.fromkeys(("arraylist", "singlylinkedlist", "doublylinkedlist"), "List"),
    **dict.fromkeys(("arrayqueue", "linkedlistqueue"), "Queue"),
    **dict.fromkeys(("arraystack", "linkedliststack"), "Stack"),
    **dict.fromkeys(("priorityqueue", "binaryheap"), "Heap"),
    **{"treemap": "Map", "treeset": "Set", "utils": ""},
}
_COMPARATORS = {f"{name.title()}Comparator": f"godsCompareAs[{name}]" for name in ("int", "int64", "float64", "string")}


def edits(file: TextFile, root: Node, uses: list[tuple[str, Node]]) -> list[Edit]:
    """`uses` has each name that the file takes from a package, with what the file calls that package."""
    packages, found = {package: package for package in _TYPES}, []
    for spec in (node for node in syntax.descendants(root) if node.type == "import_spec"):
        package = (path := field(spec, "path").strip('"')).rpartition("/")[2]
        if path.startswith(_MODULE):
            packages[field(spec) or package] = package
            found.append(syntax.replace(spec, '_ "sort"'))  # An import may not be empty.
        else:
            packages.pop(field(spec) or package, None)
    own = [(packages[name], node) for name, node in uses if name in packages]
    is_generic = f"{_MODULE}v2/" in file.text or any(text(node.next_sibling).startswith("[") for _, node in own)
    for package, node in own:
        name = field(node, "field") or field(node)
        if not (ours := _spelled(package, name, is_generic)):
            raise InvalidInput(f"{file.name} uses {package}.{name} from the module gods, which is not supplied here")
        found.append(syntax.replace(node, ours))
    return found


def _spelled(package: str, name: str, is_generic: bool) -> str:
    """The first version holds values of any type. It is empty for a name that we lack."""
    if not (kind := _TYPES.get(package)):
        return _COMPARATORS.get(name, "")
    arguments = "" if is_generic else "[any, any]" if kind in ("Tree", "Map") else "[any]"
    kind = "OldMap" if kind == "Map" and not is_generic else kind
    if name in ("New", "NewWith"):
        return f"godsNew{kind}{name.removeprefix('New')}{arguments}"
    if comparator := _COMPARATORS.get(name.removeprefix("NewWith")):
        return f"(func() *gods{kind}{arguments} {{ return godsNew{kind}With{arguments}({comparator}) }})"
    return f"gods{'Node' if name == 'Node' else kind}{arguments}" if name in ("Node", *_TYPES.values()) else ""
