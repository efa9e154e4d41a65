// Runs in the jail: loads the project's own modules, so that what they do not export can be reached too.
// review/javascript/modules.py describes the manifest. Installed packages are left to Node.js.
"use strict";

const { readFileSync } = require("fs");
const { createRequire } = require("module");
const { dirname, resolve } = require("path");
const { pathToFileURL } = require("url");
const vm = require("vm");
const { environment, markup, requireOrStandIn } = require("./review_bundling.cjs");

const PARAMETERS = ["module", "exports", "require", "__filename", "__dirname"];
const compiled = new Map();

// review/javascript/modules.py has each `throw new` of the project pass its error through this.
const thrown = new WeakSet();
Object.defineProperty(globalThis, "thrown$", { value: (error) => (thrown.add(error), error) });

// `with` keeps imported names live, as in a real module, and the code that uses them needs no rewriting.
function bodyOf(path, entry) {
  const source = readFileSync(path, "utf8").replace(/^#!/, "//");
  const strictness = entry.is_module || /^(?:\s|\/\/.*|\/\*[^]*?\*\/)*["']use strict/.test(source) ? '"use strict";' : "";
  return `with (imported$) return function () { ${strictness} link$((code$) => eval(code$)); ${source}\n};`;
}

function compile(path, entry) {
  const parameters = [...PARAMETERS, "meta$", "markup$", "imported$", "link$"];
  if (!compiled.has(path)) compiled.set(path, vm.compileFunction(bodyOf(path, entry), parameters, { filename: resolve(path) }));
  return compiled.get(path);
}

function member(exported, name) {
  if (name === "*") return exported;
  const isModule = exported && (exported.__esModule || exported[Symbol.toStringTag] === "Module");
  return name === "default" && !isModule ? exported : exported[name];
}

function lazily(owner, name, get) {
  Object.defineProperty(owner, name, { get, enumerable: true, configurable: true });
}

class Loader {
  // `onRequire` sees each import of a test, and may give something else for it.
  constructor(manifest, onRequire) {
    this.onRequire = onRequire;
    this.manifest = manifest;
    this.modules = new Map();
  }

  load(path) {
    if (this.modules.has(path)) return this.modules.get(path);
    const entry = this.manifest[path];
    if (entry.error) throw new SyntaxError(entry.error);
    const file = resolve(path);
    const module = { exports: {}, filename: file, id: file };
    const native = createRequire(file);
    const own = (specifier) => Object.prototype.hasOwnProperty.call(entry.resolved, specifier);
    const find = (specifier) => (own(specifier) ? this.load(entry.resolved[specifier]).exports : requireOrStandIn(specifier, native));
    const require = Object.assign(this.onRequire && entry.is_test ? (specifier) => this.onRequire(specifier, entry.resolved[specifier], find) : find, native);
    const imported = Object.create(null);
    const link = (evaluate) => {
      module.evaluate = evaluate;
      if (entry.exports.length || entry.stars.length) Object.defineProperty(module.exports, "__esModule", { value: true });
      for (const [name, local] of entry.exports) lazily(module.exports, name, () => evaluate(local));
      for (const [local, from, name] of entry.imports) lazily(imported, local, () => member(require(from), name));
      for (const from of entry.loads) require(from);
      for (const all of entry.stars.map(require)) {
        const names = Object.keys(all).filter((name) => name !== "default" && !(name in module.exports));
        for (const name of names) lazily(module.exports, name, () => all[name]);
      }
    };
    this.modules.set(path, module);
    const meta = { url: pathToFileURL(file).href, filename: file, dirname: dirname(file), env: environment };
    compile(path, entry)(module, module.exports, require, file, dirname(file), meta, markup, imported, link).call(module.exports);
    return module;
  }

  evaluate(path, code) {
    return this.load(path).evaluate(code);
  }

  // By its exported name, or else its own. Undefined if there is none.
  find(path, name) {
    try {
      if (path.startsWith("node:")) return member(require(path), name);
      const { exports } = this.load(path);
      const isExported = name === "*" || name === "default" || Object.prototype.hasOwnProperty.call(exports, name);
      if (isExported) return member(exports, name);
      return typeof exports === "function" && exports.name === name ? exports : this.evaluate(path, name);
    } catch {
      return undefined;
    }
  }
}

// Whether a `throw new` of the project's made it.
const wasThrown = (error) => thrown.has(error);

module.exports = { Loader, wasThrown };
