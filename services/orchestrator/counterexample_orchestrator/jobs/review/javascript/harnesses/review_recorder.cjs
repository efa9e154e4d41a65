// Runs in the jail: records the calls that tests make into the project, as expressions that make them again.
// review/javascript/probes.py has a test's calls pass through `call$`, `on$` and `new$`, and
// review/recorded/recording.py describes what is sent.
"use strict";

const { existsSync, readFileSync, statSync } = require("fs");
const { basename } = require("path");
const { isProxy } = require("util").types;
const { TEMPORARY } = require("./review_effects.cjs");

// These are for each function: calls that reached a changed one, and calls that did not.
const MOST_REACHING = 400;
const MOST_OTHERS = 25;
const MOST_IN_A_TEST = 120;
const [MOST_PARTS, MOST_MEMBERS, MOST_STEPS, LONGEST_TEXT] = [400, 24, 6, 3000];
const OBJECT = ["other", "obj"];
const UNWRITABLE = Symbol("unwritable");
const THROWN = Symbol("thrown");
const NAME = /^[A-Za-z_$][\w$]*$/;

const call = (callee, parts) => ["call", callee, parts, parts.map(() => "")];
const isObject = (value) => Object(value) === value;

function isVariable(name) {
  try {
    return NAME.test(name) && !(name in globalThis) && Boolean(new Function(`"use strict"; let ${name};`));
  } catch {
    return false;
  }
}

class Recorder {
  // `absent` is what a call gives that fails as a test file loads, so that the file's tests are still declared.
  constructor(marker, absent) {
    Object.assign(this, { marker, absent, records: [], imports: {}, sent: new Set(), counts: new Map(), inThisTest: new Map() });
    // While a test file loads, what it does to the project itself is kept, as when it installs a plugin.
    Object.assign(this, { isLoading: false, setup: [] });
    // By object, these hold where a module exports it, the call that made it, and the calls made on it since.
    Object.assign(this, { exported: new WeakMap(), made: new WeakMap(), steps: new WeakMap() });
    const hooks = {
      call$: (callee) => (this.isKnown(callee) ? (...given) => this.record(callee, "", given, () => callee(...given)) : this.forgiving(callee)),
      new$: (kind) => (...given) => this.construct(kind, given),
      on$: (owner) => {
        if (this.isKnown(owner)) return new Proxy({}, { get: (_, key) => this.method(owner, key) });
        return this.isLoading ? new Proxy({}, { get: (_, key) => this.forgiving((...given) => owner[key](...given)) }) : owner;
      },
    };
    Object.assign(globalThis, hooks);
  }

  forgiving(action) {
    if (!this.isLoading) return action;
    return (...given) => {
      try {
        return action(...given);
      } catch {
        return this.absent;
      }
    };
  }

  // A test's own subclass is written as the project's class that it extends.
  construct(kind, given) {
    let known = kind;
    while (typeof known === "function" && !isProxy(known) && !this.exported.has(known)) known = Object.getPrototypeOf(known);
    return this.exported.has(known) ? this.record(known, "new", given, () => new kind(...given)) : new kind(...given);
  }

  isKnown(value) {
    return this.exported.has(value) || this.made.has(value);
  }

  method(owner, key) {
    const act = (given) => owner[key](...given);
    return owner[key] && ((...given) => (NAME.test(String(key)) ? this.record(owner, key, given, () => act(given)) : act(given)));
  }

  // A test has imported this module of the project.
  register(path, exports) {
    if (!isObject(exports) || this.exported.get(exports)?.[0] === path) return;
    const stem = path.replace(/(^|\/)(src\/|lib\/)?(index|main)\.\w+$|\.\w+$/, "").split("/").pop() || packageName();
    const whole = stem.replace(/\W+(\w)/g, (_, letter) => letter.toUpperCase()) || "lib";
    const nameOf = (value) => (typeof value === "function" && value.name !== "default$" && value.name) || whole;
    const add = (value, name, alias) => isObject(value) && !this.exported.has(value) && this.exported.set(value, [path, name, alias]);
    add(exports, exports.__esModule ? "*" : "default", nameOf(exports));
    for (const name of Object.keys(exports)) {
      try {
        add(exports[name], name, name === "default" ? nameOf(exports[name]) : name);
      } catch {} // a binding that is not yet set
    }
  }

  imported(path, name, wanted) {
    let alias = NAME.test(wanted) ? wanted : "exported";
    while (!isVariable(alias) || String((this.imports[alias] ??= [path, name])) !== String([path, name])) alias += "_";
    return alias;
  }

  // `member` is a method's name, "new", or empty for a call of the value itself.
  record(value, member, given, act) {
    if (this.isInside) return act();
    const written = this.written(value, member, given.slice(0, given.reduce((end, part, at) => (part === undefined ? end : at + 1), 0)));
    let result = THROWN;
    this.marker.begin();
    this.isInside = true;
    try {
      return (result = act());
    } finally {
      this.isInside = false;
      if (written) this.finish(written, value, result);
    }
  }

  written(value, member, given) {
    Object.assign(this, { room: MOST_PARTS, files: [] });
    try {
      const [made, ...parts] = [value, ...given].map((part) => this.term(part));
      if (this.exported.has(value)) {
        const whole = call(member === "new" ? `new ${made[1]}` : member ? `${made[1]}.${member}` : made[1], parts);
        const steps = member === "new" ? [] : (this.steps.get(given[0]) ?? []);
        const lines = steps.length ? [parts[0], ...steps, call(whole[1], [OBJECT, ...parts.slice(1)])] : [whole];
        const isSetup = this.isLoading && member !== "new" && given.some((part) => this.exported.has(part));
        return { whole, files: this.files, lines, isSetup };
      }
      const on = (receiver) => ["method", member, [receiver, ...parts], ["", ...parts.map(() => "")]];
      return { whole: on(made), files: this.files, lines: [made, ...(this.steps.get(value) ?? []), on(OBJECT)] };
    } catch {
      return null; // A value may be unwritable, and looking at one runs the project's code.
    }
  }

  finish({ whole, files, lines, isSetup }, receiver, result) {
    const isLazy = result instanceof Promise || typeof result?.next === "function";
    const isPlain = Array.isArray(result) || result?.constructor === Object || !result?.constructor;
    const hasMethods = isObject(result) && !isLazy && (!isPlain || Object.values(result).some((member) => typeof member === "function"));
    if (hasMethods && !this.isKnown(result)) this.made.set(result, whole);
    if (isObject(result) && !isLazy) this.rememberParts(result, whole);
    if (isSetup && (result === undefined || result === receiver) && this.setup.length < MOST_STEPS) return void this.setup.push(whole);
    if (lines.length > 1 && whole[1] && this.made.has(receiver) && result !== THROWN) this.steps.set(receiver, lines.slice(1).slice(-MOST_STEPS));
    const { ran, new: fresh } = this.marker.marks();
    const [has_reached, is_novel] = [isLazy || ran.length > 0, ran.length > 0 && fresh.length > 0];
    const [key, text] = [`${whole[1]} ${has_reached}`, JSON.stringify([this.setup, lines])];
    const [count, inThisTest] = [this.counts.get(key) ?? 0, this.inThisTest.get(key) ?? 0];
    const hasRoom = is_novel || (count < (has_reached ? MOST_REACHING : MOST_OTHERS) && inThisTest < MOST_IN_A_TEST);
    if (!hasRoom || this.sent.has(text)) return;
    this.counts.set(key, count + 1);
    this.inThisTest.set(key, inThisTest + 1);
    this.sent.add(text);
    const classes = [lines.length > 1 && this.made.has(receiver) ? classesOf(receiver) : [], hasMethods ? classesOf(result) : []];
    this.records.push({ setup: [...this.setup, ...files], lines, has_reached, is_novel, classes, imports: this.records.length ? {} : this.imports });
  }

  // A test often goes on with an object from inside a result.
  rememberParts(result, whole) {
    const pending = [[result, whole]];
    for (let at = 0; at < Math.min(pending.length, MOST_MEMBERS); at += 1) {
      const [value, way] = pending[at];
      if (typeof value === "function" || isProxy(value) || ArrayBuffer.isView(value)) continue;
      for (const key of Object.keys(value).slice(0, MOST_MEMBERS)) {
        const part = Object.getOwnPropertyDescriptor(value, key).value;
        if (!isObject(part) || isProxy(part) || this.isKnown(part) || !/^(\d+|[A-Za-z][\w$]*)$/.test(key)) continue;
        const step = NAME.test(key) ? ["attribute", key, [way], [""]] : ["method", "__getitem__", [way, ["scalar", +key]], ["", ""]];
        if (part.constructor && globalThis[part.constructor.name] !== part.constructor) this.made.set(part, step);
        pending.push([part, step]);
      }
    }
  }

  term(value) {
    const list = (members) => ["list", "", Array.from(members).slice(0, MOST_MEMBERS).map((member) => this.term(member)), []];
    if (--this.room < 0 || value?.length > LONGEST_TEXT || isProxy(value) || typeof value === "symbol") throw UNWRITABLE;
    if (typeof value === "string" && value.startsWith(TEMPORARY)) return this.temporary(value);
    if (value === null || ["string", "boolean"].includes(typeof value) || Number.isFinite(value)) return ["scalar", value];
    if (!isObject(value) || value instanceof RegExp) return ["other", typeof value === "bigint" ? `${value}n` : String(value)];
    if (this.exported.has(value)) return ["other", this.imported(...this.exported.get(value))];
    if (this.made.has(value)) return (this.room -= String(this.made.get(value)).length / 10), this.made.get(value);
    if (typeof value === "function") return ["other", sourceOf(value)];
    if (Array.isArray(value)) return list(value);
    if (value instanceof Error && globalThis[value.name] === value.constructor) return call(`new ${value.name}`, [this.term(value.message)]);
    if (value instanceof Date) return call("new Date", [this.term(+value)]);
    if (value instanceof URL || value instanceof URLSearchParams) return call(`new ${value.constructor.name}`, [this.term(String(value))]);
    if (Buffer.isBuffer(value)) return call("Buffer.from", [list(value)]);
    if (value instanceof Set || value instanceof Map || ArrayBuffer.isView(value)) return call(`new ${value.constructor.name}`, [list(value)]);
    if (![null, Object.prototype].includes(Object.getPrototypeOf(value))) throw UNWRITABLE;
    const pairs = Object.entries(value).slice(0, MOST_MEMBERS);
    return ["dict", "", pairs.map((pair) => ["pair", "", pair.map((part) => this.term(part)), []]), []];
  }

  // A file under the temporary folder keeps its name and its text, and a folder there becomes that folder.
  temporary(path) {
    const folder = `${this.imported("node:os", "tmpdir", "tmpdir")}()`;
    if (existsSync(path) && statSync(path).isDirectory()) return ["other", folder];
    const place = ["other", `${folder} + ${JSON.stringify(`/${basename(path)}`)}`];
    if (existsSync(path)) this.files.push(call(this.imported("node:fs", "writeFileSync", "writeFileSync"), [place, this.term(readFileSync(path, "utf8"))]));
    return place;
  }
}

function classesOf(value) {
  const names = [];
  for (let own = Object.getPrototypeOf(value); own && own !== Object.prototype; own = Object.getPrototypeOf(own)) names.push(own.constructor?.name);
  return typeof value === "function" ? [] : names.filter(Boolean);
}

function packageName() {
  try {
    return JSON.parse(readFileSync("package.json", "utf8")).name.split("/").pop();
  } catch {
    return "";
  }
}

function sourceOf(callback) {
  if (globalThis[callback.name] === callback) return callback.name;
  const source = String(callback).replace(/\/\*<\*\/(.*?)\/\*>\*\//g, (_, hook) => (hook.startsWith("new$") ? "new " : "")).replace(/^\s*\/\/.*$/gm, "").replace(/\s*\n\s*/g, " ");
  const expression = /^[\w$]+\s*\(/.test(source) && !/^(function|async)\b/.test(source) ? `function ${source}` : source;
  new Function(`(${expression})`); // it throws for a built-in function, or one that needed its line breaks
  return expression;
}

module.exports = { Recorder };
