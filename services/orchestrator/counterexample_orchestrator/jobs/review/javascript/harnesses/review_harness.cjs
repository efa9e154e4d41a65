// Runs in the jail, on any Node.js from 16: loads a project's modules afresh for each batch of calls, and makes them.
// review/jails.py describes the requests and replies.
"use strict";

const { readSync, writeSync } = require("fs");
const vm = require("vm");
const bundling = require("./review_bundling.cjs");
const { Marker } = require("./review_coverage.cjs");
const effects = require("./review_effects.cjs");
const { describe } = require("./review_values.cjs");
const { Loader, wasThrown } = require("./review_modules.cjs");

const { parse, stringify } = JSON; // bound now, in case the project replaces them
const { setTimeout, clearTimeout } = globalThis;
const exit = process.exit.bind(process);
const REQUESTS = 3;
const REPLIES = 4;
const MOST_DEATHS = 3;
const FIRST_CALL_SECONDS = 0.3; // nothing has been compiled yet
const WAITING_MS = 1000;
// V8 has no class or code for running out of room, only these words.
const ENGINE_LIMITS = /^(Maximum (call stack|BigInt) size exceeded|Invalid ([\w ]+ length|count value|time value)|Array buffer allocation failed)/;
const PROJECT = `${process.cwd()}/`;

function* requests() {
  const buffer = Buffer.allocUnsafe(1 << 18);
  let unfinished = "";
  for (let count; (count = readSync(REQUESTS, buffer, 0, buffer.length, null)) > 0; ) {
    const lines = (unfinished + buffer.latin1Slice(0, count)).split("\n");
    unfinished = lines.pop();
    yield* lines;
  }
}

function reply(message) {
  const data = Buffer.from(`=${stringify(message).replaceAll(effects.TEMPORARY, "/tmp")}\n`);
  for (let sent = 0; sent < data.length; ) sent += writeSync(REPLIES, data, sent);
}

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function raised(error) {
  if (!(error instanceof Error)) return ["!", ["throw"], String(stringify(describe(error))).slice(0, 300), true];
  if (error.code === "MODULE_NOT_FOUND") return ["?", "missing", error.message.split("\n")[0]];
  if (!wasThrown(error) && bundling.lacksBrowser(error)) return ["?", "renderer", `it needs a browser: ${error.message}`];
  if (error.syscall && !(error.path && effects.isTemporary(error.path))) return ["?", "system", "it uses files that the jail does not have"];
  const kinds = [];
  for (let prototype = Object.getPrototypeOf(error); prototype !== Object.prototype && prototype; prototype = Object.getPrototypeOf(prototype)) {
    kinds.push(prototype.constructor.name);
  }
  if (!wasThrown(error) && error instanceof RangeError && ENGINE_LIMITS.test(error.message)) kinds.push("MemoryError");
  return ["!", kinds, String(error.message).replaceAll(PROJECT, "").slice(0, 300), wasThrown(error)];
}

class Batch {
  constructor(request, names, marker) {
    Object.assign(this, { request, names, marker, error: null, results: [], deaths: 0, pending: null, startedAt: 0 });
    this.until = effects.now() + request.within * 1000;
  }

  get isDone() {
    const count = this.results.length;
    return count === this.request.scripts.length || this.deaths === MOST_DEATHS || (count && effects.now() > this.until);
  }

  // An outcome, or a promise of one.
  outcomeOf(action, view = describe) {
    const settled = (outcome) => effects.end() || outcome;
    // A name that this version lacks is the other's alone.
    const isAbsent = (error) => error instanceof ReferenceError && error.message.split(" ")[0] in this.request.target.imports && !wasThrown(error) && !(error.message.split(" ")[0] in this.names);
    const failed = (error) => ((this.error = error), settled(isAbsent(error) ? ["?", "unbuilt", error.message] : raised(error)));
    effects.begin();
    try {
      const value = action();
      if (!(value instanceof Promise)) return settled(["=", view(value)]);
      return value.then((awaited) => settled(["=", ["awaited", view(awaited)]])).catch(failed);
    } catch (error) {
      return failed(error);
    }
  }

  play([setup, ...expressions]) {
    const actions = expressions.map((source) => `() => (${source})`);
    const build = () => new Function(...Object.keys(this.names), `${setup}\nreturn [${actions}];`);
    effects.reset();
    this.marker?.begin();
    this.error = null;
    const built = this.outcomeOf(() => build()(...Object.values(this.names)), (made) => made);
    if (built[0] !== "=") return [built[0] === "?" ? built : ["?", "unbuilt", `${built[1][0]}: ${built[2]}`]];
    const [first, ...rest] = built[1];
    const started = this.request.timed && cpuSeconds();
    const observed = (outcome) => {
      const time = this.request.timed ? [{ seconds: cpuSeconds() - started }] : [];
      const outcomes = outcome[0] === "=" ? [[...outcome, ...effects.uses()], ...rest.map((action) => this.observe(action))] : [outcome];
      return [...outcomes, ...(this.marker ? [this.marker.marks(this.error, PROJECT)] : time)];
    };
    const outcome = this.outcomeOf(first, this.request.timed ? () => null : describe);
    return outcome instanceof Promise ? outcome.then(observed) : observed(outcome);
  }

  observe(action) {
    const outcome = this.outcomeOf(action);
    return outcome instanceof Promise ? ["?", "blocked", ""] : outcome;
  }

  // As many calls as need no waiting.
  advance() {
    while (!this.isDone && !this.pending) {
      this.startedAt = cpuSeconds();
      const result = this.play(this.request.scripts[this.results.length]);
      if (result instanceof Promise) this.pending = result;
      else this.results.push(result);
    }
  }

  giveUp(why) {
    effects.end();
    this.results.push([["?", why, ""]]);
    this.deaths += 1;
  }

  // The timer goes by the wall clock, so a call that it stops early is made again with longer.
  async run() {
    for (let patience = 1.25; !this.isDone; ) {
      const done = this.results.length;
      const seconds = Math.max(this.request.seconds, done ? 0 : FIRST_CALL_SECONDS);
      globalThis.counterexampleAdvance = () => this.advance();
      try {
        vm.runInThisContext("counterexampleAdvance()", { timeout: Math.ceil(patience * Math.max(seconds, 0.1) * 1000) });
      } catch (error) {
        if (error.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
        if (cpuSeconds() - this.startedAt > seconds) this.giveUp("slow");
        else if (patience > 8) this.giveUp("blocked");
        else if (this.results.length === done) patience *= 2;
      }
      if (this.pending) await this.settle();
    }
    return this.results;
  }

  async settle() {
    let timer;
    const waited = new Promise((resolve) => (timer = setTimeout(resolve, WAITING_MS)));
    const result = await Promise.race([this.pending, waited]);
    clearTimeout(timer);
    this.pending = null;
    if (result) this.results.push(result);
    else this.giveUp("blocked");
  }
}

function namesFor(target, loader) {
  const names = {};
  const { exports } = loader.load(target.path);
  for (const [name, place] of Object.entries(target.imports)) {
    const found = loader.find(...place) ?? loader.find(target.path, name);
    if (found !== undefined) names[name] = found;
  }
  // A function among `module.exports` may reach the others through `this`.
  const own = names[target.function];
  if (typeof own === "function" && exports && exports[target.function] === own) {
    names[target.function] = new Proxy(own, { apply: (_, self, given) => Reflect.apply(own, self ?? exports, given) });
  }
  for (const [name, source] of Object.entries(target.sources)) {
    const isNamedAlike = name === "oracle" && !/\boracle\b/.test(source) && new RegExp(`(function|const|let|var)\\s+${target.function}\\b`).test(source);
    names[name] = loader.evaluate(target.path, `((module) => {${source}\nreturn ${isNamedAlike ? target.function : name}; })({})`);
  }
  return names;
}

async function answer(request, manifest) {
  effects.reset();
  if (request.tests) return { recorded: await require("./review_runners.cjs").record(request, manifest) };
  let names;
  try {
    names = namesFor(request.target, new Loader(manifest));
  } catch (error) {
    if (bundling.lacksBrowser(error)) return { error: `it needs a browser: ${error.message}` };
    return { error: String(error).split("\n")[0].replaceAll(PROJECT, "").slice(0, 300) };
  }
  const marker = request.spans?.length ? new Marker(manifest, request.spans, request.known) : null;
  return { results: await new Batch(request, names, marker).run() };
}

async function main() {
  let manifest;
  effects.install();
  bundling.watchHooks();
  for (const event of ["unhandledRejection", "uncaughtException"]) process.on(event, () => {});
  for (const line of requests()) {
    reply(manifest ? await answer(parse(line), manifest) : null);
    if (manifest) continue;
    const { modules, constants } = parse(line);
    for (const name of Object.keys(constants)) if (!(name in globalThis)) globalThis[name] = constants[name];
    manifest = modules;
  }
}

main().then(() => exit(0), () => exit(1));
