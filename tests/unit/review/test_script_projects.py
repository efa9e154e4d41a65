"""Finding a JavaScript project's functions, modules and set-up files as its own tools would."""

from itertools import count

import pytest

from counterexample_orchestrator.jobs.review.javascript import probes, runner_config, syntax
from counterexample_orchestrator.jobs.review.javascript.modules import Resolver
from counterexample_orchestrator.languages.syntax import edited

SOURCES = dict.fromkeys(("src/index.ts", "src/text/words.ts"), b"")


@pytest.mark.parametrize(
    ("config", "text", "specifier", "path"),
    [
        ("package.json", "{}", "../lib/text/words", "src/text/words.ts"),
        ("package.json", "{}", "../dist/esm/text/words.js", "src/text/words.ts"),
        ("package.json", "{}", "../dist/bundle.js", "src/index.ts"),
        ("package.json", "{}", "../fixtures/absent.js", None),
        ("package.json", '{"imports": {"#text/*": "./src/text/*.js"}}', "#text/words", "src/text/words.ts"),
        (
            "package.json",
            '{"name": "p", "exports": {"./w": {"import": "./dist/text/words.js"}}}',
            "p/w",
            "src/text/words.ts",
        ),
        ("jest.config.js", "moduleNameMapper: { '^@/(.*)$': '<rootDir>/src/$1' }", "@/text/words", "src/text/words.ts"),
        ("vite.config.ts", "alias: { '~': path.resolve(__dirname, './src') }", "~/text/words", "src/text/words.ts"),
        (".babelrc", '{"plugins": [["module-resolver", {"alias": {"app": "./src"}}]]}', "app", "src/index.ts"),
    ],
)
def test_an_import_leads_to_its_source(config, text, specifier, path):
    assert Resolver({**SOURCES, config: text.encode()}).resolve(specifier, "test/a.js") == path


@pytest.mark.parametrize(
    ("config", "text"),
    [
        ("package.json", '{"jest": {"setupFilesAfterEnv": ["<rootDir>/test/setup.js"]}}'),
        ("vitest.config.ts", "export default { test: { setupFiles: './test/setup.js' } }"),
        (".mocharc.json", '{"require": ["@babel/register", "test/setup.js"]}'),
        ("package.json", '{"exports": {"require": "./a.js"}, "scripts": {"test": "mocha --require test/setup.js"}}'),
    ],
)
def test_set_up_files_are_read_from_the_runner_s_configuration(config, text):
    assert runner_config.setup_files({config: text.encode()}) == ["./test/setup.js"]


@pytest.mark.parametrize(
    ("source", "functions"),
    [
        ("var add = curry(checked('add', function (a, b) { return a + b; }));", ["add"]),
        ("export default memoize((n) => n * 2);", ["default"]),
        ("const doubles = [1].map((n) => n * 2);", []),
        ("(function (root, make) { root.a = make(); })(this, function () { function trim(s) {} });", ["trim"]),
        ("!function () { function trim(s) {} }.call(this);", ["trim"]),
        ("Line.prototype = { width: 1, trim() {}, pad: function () {} };", ["Line.trim", "Line.pad"]),
        ("const text = { trim() {}, first: (s) => s[0] };", ["text.trim"]),
        ("describe('a', function () { function trim(s) {} });", []),
    ],
)
def test_wrapped_and_enclosed_functions_are_functions(source, functions):
    found = syntax.definitions("a.js", syntax.parse("a.js", source)[1])
    assert [definition.name for definition in found if definition.is_function] == functions


@pytest.mark.parametrize("source", ["function f(a) {\n  if (a) return 1 // one\n}", "f(String.raw`.\\users`)"])
def test_a_file_still_parses_with_its_probes(source):
    file, root = syntax.parse("a.ts", source)
    assert not syntax.parse("a.ts", edited(file.text, probes.probed(root, count()).edits))[1].has_error


def test_plain_globals_come_from_the_build_and_from_set_up_files():
    files = {"vite.config.js": b"define: { __DEV__: JSON.stringify(true), 'a.b': 1 }", "s.js": b"global.LEVEL = 2"}
    assert runner_config.constants(files, ["s.js"]) == {"__DEV__": True, "LEVEL": 2}
