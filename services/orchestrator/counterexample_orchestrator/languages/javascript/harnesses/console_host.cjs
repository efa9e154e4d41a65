// Runs a script many times in one Node, each time with fresh variables, modules and stdin.
// console_starters.py describes the lines, and console_harness.py checks the results against a real process.
"use strict";

const fs = require("fs");
const { createRequire } = require("module");
const path = require("path");
const { Readable } = require("stream");
const { inspect } = require("util");
const vm = require("vm");

const [ORDERS, REPORTS] = [3, 4];
const EXITED = Symbol("exited");
const { readSync, writeSync, fstatSync, ftruncateSync } = fs;
const quit = process.reallyExit.bind(process);

const file = path.resolve(process.argv[2]);
const source = fs.readFileSync(file, "utf8").replace(/^#!/, "//");
const parameters = ["exports", "require", "module", "__filename", "__dirname"];
const script = vm.compileFunction(source, parameters, { filename: file });
const ownGlobals = new Set(Reflect.ownKeys(globalThis));
const ownMethods = [console, process.stdout].map((owner) => [owner, owner === console ? "log" : "write"]);
const originals = ownMethods.map(([owner, name]) => owner[name]);
const order = Buffer.alloc(1 << 16);

// Callbacks still run after an exit or an error, so whatever they print is cut off again.
let ending = null;

function end(status) {
  if (ending) return;
  ending = { status, sizes: [] };
  try {
    process.emit("exit", status);
  } finally {
    ending.sizes = [1, 2].map((descriptor) => fstatSync(descriptor).size);
  }
}

function fail(error) {
  if (error === EXITED || ending) return;
  writeSync(2, `${error instanceof Error ? error.stack : `Uncaught ${inspect(error)}`}\n`);
  end(1);
}

function freshStdin() {
  let stream;
  const read = () => {
    const chunk = Buffer.allocUnsafe(1 << 16);
    const size = ending ? 0 : readSync(0, chunk, 0, chunk.length, null);
    setImmediate(() => stream.push(size ? chunk.subarray(0, size) : null));
  };
  const get = () => (stream = stream || Object.assign(new Readable({ read }), { fd: 0 }));
  Object.defineProperty(process, "stdin", { configurable: true, get });
}

function reset(words) {
  for (const name of Reflect.ownKeys(globalThis)) if (!ownGlobals.has(name)) delete globalThis[name];
  for (const event of ["exit", "beforeExit", "uncaughtException"]) process.removeAllListeners(event);
  ownMethods.forEach(([owner, name], index) => (owner[name] = originals[index]));
  process.on("uncaughtException", fail).once("beforeExit", finish);
  process.argv = [process.execPath, file, ...words];
  process.exitCode = undefined;
  process.exit = (status) => {
    end(status === undefined ? process.exitCode || 0 : status);
    throw EXITED;
  };
  ending = null;
  freshStdin();
}

function begin() {
  const size = readSync(ORDERS, order, 0, order.length, null);
  if (!size) quit(0);
  reset(order.toString("utf8", 0, size).split("\0").slice(0, -1));
  const module = { exports: {}, filename: file, id: "." };
  const load = Object.assign(createRequire(file), { main: module });
  script.call(module.exports, module.exports, load, module, file, path.dirname(file));
}

function finish() {
  end(process.exitCode || 0);
  ending.sizes.forEach((size, index) => fstatSync(index + 1).size > size && ftruncateSync(index + 1, size));
  if (process.stdout.writableEnded || process.stdout.destroyed) quit(ending.status);
  writeSync(REPORTS, `${ending.status & 255} 0\n`);
  setImmediate(begin);
}

writeSync(REPORTS, "\n");
setImmediate(begin);
