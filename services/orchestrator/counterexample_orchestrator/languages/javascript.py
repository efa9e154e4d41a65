"""JavaScript."""

from counterexample_orchestrator.languages import Recipe, scripts
from counterexample_orchestrator.languages.signatures.javascript import parse
from counterexample_orchestrator.spec.signature import Target
from counterexample_orchestrator.spec.spec import Spec

__all__ = ["parse", "recipe"]


def recipe(target: Target, spec: Spec) -> Recipe:
    is_module = target.module.is_es_module
    source_name = "solution.mjs" if is_module else "solution.cjs"
    plain = scripts.recipe(target, spec, "node", "javascript_harness.cjs", source_name)
    # V8 collects lazily unless it knows the limit, and garbage would then count against the solution.
    flags = f"--max-old-space-size={max(32, spec.memory_limit_mib * 3 // 4)}", "--no-warnings"
    bigints = [index for index, parameter in enumerate(spec.parameters) if parameter.is_bigint]
    settings = {**plain.settings, "module": is_module, "bigints": bigints}
    return plain._replace(arguments=(*flags, *plain.arguments), settings=settings)
