"""Which of a file's functions is the one that the problem is about."""

import re
from collections.abc import Callable, Iterable

from counterexample.errors import InvalidInput
from counterexample_orchestrator.problem.signatures.model import Function, Module, Target


def spelling(name: str) -> str:
    """`two_sum` and `twoSum` are one name."""
    return name.replace("_", "").lower()


def choose_solution(module: Module, wanted: str, reference: Module | None, statement: str) -> Target:
    if wanted:
        named = _named(module, wanted)
        if not named:
            offered = f"; it has {_names(module.functions.values())}" if module.functions else ""
            raise InvalidInput(f"{module.file.name} has no top-level function {wanted}{offered}")
        return _callable(module, named)
    called = {spelling(name) for name in re.findall(r"([\w$]+)\(", statement)}
    shared = {spelling(name) for name in reference.functions} if reference else set()
    candidates = _narrow(
        module,
        lambda function: spelling(function.name) in called and _is_entry(function, module),
        lambda function: _is_entry(function, module) or spelling(function.name) in called & shared,
        lambda function: spelling(function.name) in shared,
    )
    if len(candidates) > 1:
        raise InvalidInput(f"{module.file.name} has several functions ({_names(candidates)}); pick one with --function")
    return _callable(module, candidates[0])


def choose_reference(module: Module, solution: Function) -> Target:
    if named := _named(module, solution.name):
        return _callable(module, named)
    candidates = _narrow(
        module,
        lambda function: _is_entry(function, module),
        lambda function: function.required <= solution.required <= len(function.parameters),
    )
    if len(candidates) > 1:
        raise InvalidInput(
            f"{module.file.name} has several functions ({_names(candidates)}); name the one to use {solution.name}"
        )
    return _callable(module, candidates[0])


def _named(module: Module, name: str) -> Function | None:
    alike = (function for function in module.functions.values() if spelling(function.name) == spelling(name))
    return module.functions.get(name) or next(alike, None)


def _narrow(module: Module, *signs: Callable[[Function], bool]) -> list[Function]:
    """Applies each sign in turn, unless it would leave nothing."""
    candidates = list(module.functions.values())
    if not candidates:
        remedy = "; methods cannot be attacked, so wrap the call in a function" if module.has_classes else ""
        raise InvalidInput(f"{module.file.name} defines no top-level function{remedy}")
    for sign in (lambda function: not _is_scaffolding(function), *signs):
        candidates = list(filter(sign, candidates)) or candidates
    return candidates


def _is_scaffolding(function: Function) -> bool:
    takes_nothing = not function.parameters and not function.variadic
    return takes_nothing or function.name.startswith("test_")


def _is_entry(function: Function, module: Module) -> bool:
    callers = (other for other in module.functions.values() if other is not function and not _is_scaffolding(other))
    return not function.name.startswith("_") and not any(function.name in other.mentions for other in callers)


def _callable(module: Module, function: Function) -> Target:
    if function.obstacle:
        raise InvalidInput(f"{module.file.name}: {function.name} cannot be called, since {function.obstacle}")
    return Target(module, function)


def _names(functions: Iterable[Function]) -> str:
    names = [function.name for function in functions]
    return ", ".join([*names[:12], "…"] if len(names) > 12 else names)
