// Runs in the jail: runs a project's tests for the recorder to watch. It stands in for `node:test`, Jest, Vitest,
// Mocha, tap, tape and AVA, and for their assertions: only the calls matter, and not whether a test passes.
"use strict";

const vm = require("vm");
const { Marker } = require("./review_coverage.cjs");
const effects = require("./review_effects.cjs");
const { Loader } = require("./review_modules.cjs");
const { Recorder } = require("./review_recorder.cjs");

const { setTimeout, clearTimeout } = globalThis;
const [LOADING_MS, TEST_MS, WAITING_MS] = [5000, 1000, 50];

function attempt(action, ...given) {
  try {
    return Promise.resolve(action.apply(anything, given)).catch(() => {});
  } catch {}
}

// It has every member, and takes every call. A function with no parameters is called, as `throws` would call it.
const anything = new Proxy(function () {}, {
  get: (_, key) => (key === Symbol.toPrimitive ? () => "" : typeof key === "symbol" || key === "then" ? undefined : anything),
  set: () => true,
  construct: () => anything,
  apply(_, __, given) {
    for (const argument of given) if (typeof argument === "function" && argument.length === 0) attempt(argument);
    return anything;
  },
});

const withMembers = (callee, members) =>
  new Proxy(callee, { get: (_, key) => (Object.hasOwnProperty.call(members, key) ? members[key] : anything[key]), set: () => true });

function rowsOf(table, cells) {
  if (!table.raw) return table.map((row) => (Array.isArray(row) ? row : [row]));
  const names = table[0].split("|").map((name) => name.trim());
  const starts = cells.flatMap((_, at) => (at % names.length ? [] : [at]));
  return starts.map((start) => [Object.fromEntries(names.map((name, at) => [name, cells[start + at]]))]);
}

class Runner {
  constructor() {
    // Hooks are kept as the tests are declared, and a suite's are dropped at its end.
    Object.assign(this, { queue: [], hooks: [], shared: {} });
    const test = this.declaring((body) => this.queue.push({ body, hooks: this.hooks }));
    const describe = this.declaring((body) => {
      const outer = this.hooks;
      attempt(body, this.api);
      this.hooks = outer;
    });
    const beforeEach = (...given) => void (this.hooks = [...this.hooks, given.find((part) => typeof part === "function")]);
    const before = (...given) => test(...given);
    const mocks = withMembers(() => {}, { fn: (body) => body ?? (() => {}) });
    const hooks = { before, beforeAll: before, beforeEach, after() {}, afterAll() {}, afterEach() {} };
    this.globals = { test, it: test, specify: test, describe, context: describe, suite: describe, ...hooks };
    Object.assign(this.globals, { expect: anything, jest: mocks, vi: mocks });
    const members = { ...this.globals, context: this.shared, mock: mocks, serial: test, __esModule: false };
    // This is a runner's module, and also the `t` or the `done` that a test is given.
    this.api = withMembers((...given) => test(...given), Object.assign(members, { each: test.each, only: test, skip() {} }));
  }

  declaring(add) {
    const bodyIn = (given) => given.find((part) => typeof part === "function");
    const declare = (...given) => void (bodyIn(given) && add(bodyIn(given)));
    const each = (table, ...cells) => (...given) => rowsOf(table, cells).forEach((row) => add(() => bodyIn(given)(...row)));
    const members = { each, for: (table) => each(table.map((row) => [row])), skip() {}, todo() {} };
    const whole = withMembers(declare, members);
    Object.assign(members, { only: whole, concurrent: whole, serial: whole, skipIf: () => whole, runIf: () => whole });
    return whole;
  }
}

function within(timeout, action) {
  globalThis.counterexampleTest = action;
  try {
    return vm.runInThisContext("counterexampleTest()", { timeout });
  } catch {}
}

async function record(request, manifest) {
  const [recorder, runner] = [new Recorder(new Marker(manifest, request.changed), anything), new Runner()];
  const [isRunner, until] = [new RegExp(request.runners), effects.now() + request.wall_seconds * 1000];
  const started = process.cpuUsage();
  const hasTime = () => process.cpuUsage(started).user < request.seconds * 1e6 && effects.now() < until;
  const onRequire = (specifier, path, find) => {
    if (isRunner.test(specifier)) return runner.api;
    try {
      const exports = find(specifier);
      if (path && !manifest[path].is_test) recorder.register(path, exports);
      return exports;
    } catch {
      return anything; // a package that only the tests use, and that was not sent
    }
  };
  Object.assign(globalThis, runner.globals);
  Object.defineProperty(Object.prototype, "should", { get: () => anything, set() {}, configurable: true });
  for (const name of ["log", "info", "warn", "error"]) console[name] = () => {};
  for (const path of Object.keys(request.tests)) {
    // Each file has the modules to itself, as under Jest, so that its calls owe nothing to another file's.
    const loader = new Loader(manifest, onRequire);
    Object.assign(recorder, { isLoading: true, isInside: false, setup: [] });
    runner.hooks = [];
    for (const file of [...request.setup_files, path]) if (hasTime()) within(LOADING_MS, () => loader.load(file));
    recorder.isLoading = false;
    while (runner.queue.length && hasTime()) {
      const { body, hooks } = runner.queue.shift();
      // What a test declares runs next, as a subtest does.
      const later = runner.queue.splice(0);
      recorder.inThisTest.clear();
      for (const step of [...hooks, body]) {
        let timer;
        recorder.isInside = false;
        const ended = within(TEST_MS, () => attempt(step, runner.api));
        await Promise.race([ended, new Promise((resolve) => (timer = setTimeout(resolve, WAITING_MS)))]);
        clearTimeout(timer);
      }
      runner.queue.push(...later);
    }
  }
  return recorder.records;
}

module.exports = { record };
