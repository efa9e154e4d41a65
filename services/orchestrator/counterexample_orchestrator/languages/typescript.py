"""TypeScript runs as JavaScript once its types are erased."""

from counterexample_orchestrator.languages import Recipe, javascript
from counterexample_orchestrator.languages.signatures.typescript import forms, parse, to_javascript
from counterexample_orchestrator.spec.signature import Target
from counterexample_orchestrator.spec.spec import Spec

__all__ = ["parse", "recipe", "to_javascript"]


def recipe(target: Target, spec: Spec) -> Recipe:
    function, plain = target.function, javascript.recipe(target, spec)
    path = str(plain.settings.get("source", "solution.cjs"))
    script = to_javascript(target.file._replace(text=plain.files[path].decode()))
    own = forms(target.file, function.name if function.methods else function.owner)
    if function.methods:
        own[function.name] = own.pop("constructor", [])
    called = (function, *function.methods)
    declared = {each.name: own[each.name] for each in called if any(own.get(each.name, ()))}
    # An annotation outranks the other program's, and the examples'.
    annotated = {at for at, each in enumerate(function.parameters) if each.hint and "any" not in each.hint_text}
    bigints = [at for at, each in enumerate(spec.parameters) if each.is_bigint and at not in annotated]
    settings = {**plain.settings, "declared": declared, "bigints": bigints}
    return plain._replace(files={**plain.files, path: script.encode()}, settings=settings)
