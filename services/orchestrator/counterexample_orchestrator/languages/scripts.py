"""What the interpreted languages share."""

from pathlib import PurePosixPath

from counterexample_orchestrator.languages.drivers import without_driver
from counterexample_orchestrator.languages.protocol import Recipe, harness
from counterexample_orchestrator.spec.domains import Domain, Fixed, OneOf, Sequences
from counterexample_orchestrator.spec.signature import Target
from counterexample_orchestrator.spec.spec import Spec

# Beside a project's files in the jail: our harness, and the packages that the project uses.
OWN_FOLDER = ".counterexample"
LIBRARIES = f"{OWN_FOLDER}/site-packages"
SEARCH_PATH = (".", "src", LIBRARIES)


def recipe(target: Target, spec: Spec, toolchain: str, harness_name: str, source_name: str) -> Recipe:
    function = target.function
    library = without_driver(target.module, function.owner or function.name)
    settings: dict[str, object] = {
        "nodes": [] if target.is_plain else [_nodes(parameter.domain) for parameter in spec.parameters]
    }
    settings["makes_nodes"] = not function.mentions.isdisjoint(("ListNode", "TreeNode"))
    harness_path, files = harness_name, {}
    if spec.project is not None:
        harness_path, files = f"{OWN_FOLDER}/{harness_name}", dict(spec.project)
        # Node goes by a file's ending, so there the copy that is loaded has a name of its own.
        place = PurePosixPath(target.file.name)
        source_name = str(place if toolchain == "python" else place.with_name(f"counterexample-{source_name}"))
        settings |= {"source": source_name, "search_path": [str(place.parent), *SEARCH_PATH]}
    files[source_name] = library.source.encode()
    files[harness_path] = harness("python" if toolchain == "python" else "javascript", harness_name)
    return Recipe(toolchain, (harness_path,), files, settings=settings, lost_names=library.lost_names)


def _nodes(domain: Domain) -> object:
    """Where a value holds nodes: "linked" or "tree"; in a list, for each member; by method, for each call; or None."""
    if not isinstance(domain, Sequences):
        return None
    if domain.nodes:
        return domain.nodes
    if isinstance(domain.element, Sequences):
        return [inner] if (inner := _nodes(domain.element)) else None
    rows = domain.element.options if isinstance(domain.element, OneOf) else (domain.element,)
    calls = {
        getattr(row.items[0], "values", ("",))[0]: [_nodes(item) for item in row.items]
        for row in rows
        if isinstance(row, Fixed) and any(map(_nodes, row.items))
    }
    return calls or None
