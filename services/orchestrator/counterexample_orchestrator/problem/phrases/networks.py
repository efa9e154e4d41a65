"""What is said of a graph: a tree, connected, acyclic, without loops or repeated edges."""

import re
from collections.abc import Iterator

from counterexample_orchestrator.problem import domains
from counterexample_orchestrator.problem.notation import NotUnderstood
from counterexample_orchestrator.problem.phrases.context import Context, Rules

# The subject is the parameter that holds the edges, or the parents.
RULES = Rules[str]()
_Match = re.Match[str]

_EDGE = r"(?:edge|road|connection|link|path|flight|route|relation|cable|highway|street|bridge|dependenc)\w*"
_NODE = r"(?:node|vertex|vertices|city|cities|point|pair|pair of \w+)s?"
SUBJECT = rf"(?i)(?:(?:all|the|given|input|these|resulting|undirected|directed) )*(?:graph|input|tree|network|{_EDGE})"
_LOOPS = rf"(?:self[- ]?(?:loop|edge)s?|loops)|{_EDGE} (?:from|connecting) a \w+ (?:to|with) itself"
_REPEATS = rf"(?:repeated|duplicated?|multiple|parallel|multi)[- ]?{_EDGE}"
_FLAW = rf"(?:{_LOOPS}|{_REPEATS}|cycles)"
_BETWEEN = rf"(?: (?:between|connecting) (?:any |each |every |the same |a )?(?:two )?{_NODE})?"
_IS = r"(?:is|represents?|forms?|describes?|makes?|is given as)"


def edge_list(context: Context) -> str:
    """The parameter that a sentence about "the graph" means."""
    types = context.names.types
    rows = [name for name in types if _is_rows(name, context)]
    for fitting in (
        [name for name in rows if re.fullmatch(_EDGE, name, re.I)],
        [name for name in rows if name in context.names.widths and not name.lower().startswith("quer")],
        [name for name in types if re.fullmatch(r"(?i)parents?|par|p", name)],
    ):
        if len(fitting) == 1:
            return fitting[0]
    raise NotUnderstood


def _is_rows(name: str, context: Context) -> bool:
    levels = domains.nesting(context.names.types[name])
    is_fixed = len(levels) == 2 and isinstance(levels[1], domains.Fixed)
    return is_fixed or (len(levels) == 3 and domains.is_numeric(levels[2]))


def _edges(name: str, context: Context) -> str:
    """An adjacency list is no list of edges."""
    if not _is_rows(name, context) or not (name in context.names.widths or re.fullmatch(_EDGE, name, re.I)):
        raise NotUnderstood
    return name


def _labels(edges: str, context: Context) -> list[int]:
    """The lowest label, the likelier first."""
    fields = [field for field, owners in context.names.fields.items() if owners.get(edges) == 0 and field]
    starts = "|".join([*(rf"{field}(?:_?i)?\b" for field in fields), rf"{edges}\["])
    said = re.search(rf"(?i)\b([01]) ?<= ?(?:{starts})", context.statement)
    said = said or re.search(r"(?i)\b([01]) (?:to|through) n\b", context.statement)
    return [1, 0] if said and said[1] == "1" else [0, 1]


def _node_counts(edges: str, context: Context) -> list[str]:
    scalars = [name for name, domain in context.names.types.items() if isinstance(domain, domains.Integers)]
    return [name for name in ("n", "N", *scalars) if context.names.knows(name) and re.match(r"(?i)n(?:$|um|ode)", name)]


@RULES.add(rf"{_IS} (?:an? )?(?:(?:valid|undirected|rooted|weighted|connected) )*tree")
def _tree(_: _Match, name: str, context: Context) -> Iterator[str]:
    yield tree(name, context)


def tree(name: str, context: Context) -> str:
    if len(domains.nesting(context.names.types[name])) == 2 and not _is_rows(name, context):
        return context.first_allowed(f"is_parent_array({name})")
    edges = _edges(name, context)
    sizes = [*_node_counts(edges, context)[:1], f"len({edges}) + 1"]
    return context.first_allowed(
        *(f"is_tree({size}, {edges}, {first})" for size in sizes for first in _labels(edges, context))
    )


@RULES.add(rf"{_IS} (?:an? )?(?:undirected )?connected(?: undirected)?(?: graph)?")
def _connected(_: _Match, name: str, context: Context) -> Iterator[str]:
    if _is_directed(context) and re.search(r"(?i)\b(?:directed|one-way)\b", context.statement):
        raise NotUnderstood  # it may mean strongly connected
    yield connected(name, context)


def connected(name: str, context: Context) -> str:
    edges, sizes = _edges(name, context), _node_counts(name, context)[:1]
    return context.first_allowed(
        *(f"is_connected({size}, {edges}, {first})" for size in sizes for first in _labels(edges, context))
    )


@RULES.add(rf"{_IS} (?:an? )?(?:directed (?:and )?)?(?:acyclic(?: graph)?(?: \(DAG\))?|DAG)|has no (?:any )?cycles?")
def _acyclic(_: _Match, name: str, context: Context) -> Iterator[str]:
    if not _is_directed(context):
        raise NotUnderstood
    yield f"is_acyclic({_edges(name, context)})"


@RULES.add(rf"is (?:un|bi-?)?direct(?:ed|ional)|may have {_FLAW}(?: (?:and|or) {_FLAW})?")
def _permission(_: _Match, __: str, ___: Context) -> list[str]:
    return []


def _is_directed(context: Context) -> bool:
    return not re.search(r"(?i)\b(?:undirected|bi-?directional|two-way)\b", context.statement)


@RULES.add(rf"has no (?:any )?({_LOOPS}|{_REPEATS})(?:,? (?:or|and|nor)(?: no)? ({_LOOPS}|{_REPEATS}))?{_BETWEEN}")
def _simple(found: _Match, name: str, context: Context) -> Iterator[str]:
    for each in filter(None, found.groups()):
        yield _no_loops(name, context) if re.fullmatch(_LOOPS, each, re.I) else _no_repeats(name, context)


@RULES.add(rf"has at most one {_EDGE}{_BETWEEN}|has no two {_EDGE} (?:that are )?the same")
def _single(_: _Match, name: str, context: Context) -> Iterator[str]:
    yield _no_repeats(name, context)


@RULES.add(r"is (?:a )?simple(?: undirected| directed)?(?: graph)?")
def _is_simple(_: _Match, name: str, context: Context) -> list[str]:
    return [_no_loops(name, context), _no_repeats(name, context)]


def _no_loops(name: str, context: Context) -> str:
    return f"{_edges(name, context)}[_i][0] != {name}[_i][1]"


def _no_repeats(name: str, context: Context) -> str:
    """Unless the graph is said to be directed, [1, 0] repeats [0, 1]."""
    is_directed = _is_directed(context) and re.search(r"(?i)\b(?:directed|one-way|unidirectional)\b", context.statement)
    readings = ("True",) if is_directed else ("False", "True")
    return context.first_allowed(*(f"has_no_repeated_edges({_edges(name, context)}, {each})" for each in readings))
