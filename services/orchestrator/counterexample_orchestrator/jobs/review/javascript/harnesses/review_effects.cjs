// Runs in the jail: fixes the clock, randomness and the temporary folder, and stops a call that reaches further.
"use strict";

const fs = require("fs");
const { resolve } = require("path");

const now = performance.now.bind(performance);
const { mkdirSync, rmSync } = fs;
const WRITES = /^(write|append|mkd|rm|unlink|rename|copyFile|cp|truncate|l?ch(mod|own)|(sym)?link|createWrite)/;
const TWO_PATHS = /^(rename|copyFile|cp|(sym)?link)/;
const TEMPORARY = resolve(".counterexample/tmp");
const NOW = 1710506096789; // as in review_effects.py

let seen = null;
let isInCall = false;
let used = { files: 1 };

function notice(kind, what) {
  if (isInCall) seen = seen || ["?", kind, what];
}

const isTemporary = (path) => `${resolve(String(path))}/`.startsWith(`${TEMPORARY}/`);

function isHarmless(name, [first, second]) {
  if (typeof first === "number") return true; // the console, or a file that is open already
  const isInside = [first, ...(TWO_PATHS.test(name) ? [second] : [])].every(isTemporary);
  if (isInside) used.files = 1;
  return isInside;
}

function watch(owner, label, names, kind) {
  for (const name of names.filter((candidate) => typeof owner[candidate] === "function")) {
    const stops = kind !== "renderer";
    const apply = (original, self, given) => {
      if (!(label === "fs." && isHarmless(name, given))) {
        notice(kind, `it ${stops ? "calls" : "uses"} ${label}${name}`);
        if (stops && isInCall) throw new Error("not in a review");
      }
      return Reflect.apply(original, self, given);
    };
    owner[name] = new Proxy(owner[name], { apply });
  }
}

// The clock stands still, so how often a version reads it makes no difference.
const clock = () => ((used.clock = 0), NOW);

// Each number is a hash of how many were drawn before it.
function random() {
  let bits = Math.imul((used.random = (used.random ?? 0) + 1), 0x9e3779b9);
  for (const factor of [0x85ebca6b, 0xc2b2ae35]) bits = Math.imul(bits ^ (bits >>> 15), factor);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

function fixSources() {
  const crypto = require("crypto");
  const filled = (view) => (new Uint8Array(view.buffer, view.byteOffset, view.byteLength).forEach((_, at, bytes) => (bytes[at] = random() * 256)), view);
  const randomUUID = () => "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => Math.floor(random() * 16).toString(16));
  const randomInt = (...ends) => ((low, high) => low + Math.floor(random() * (high - low)))(...[0, ...ends].slice(-2));
  const randomBytes = (size, done) => (done ? done(null, filled(Buffer.alloc(size))) : filled(Buffer.alloc(size)));
  Object.assign(crypto, { randomBytes, randomFillSync: filled, randomInt, randomUUID });
  if (globalThis.crypto) Object.assign(globalThis.crypto, { getRandomValues: filled, randomUUID });
  Math.random = random;
  Date.now = clock;
  performance.now = process.uptime = () => clock() - NOW;
  process.hrtime = Object.assign(() => [clock() - NOW, 0], { bigint: () => BigInt(clock() - NOW) });
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    apply: (original) => String(new original(clock())),
    construct: (original, given, made) => Reflect.construct(original, given.length ? given : [clock()], made),
  });
  process.env.TMPDIR = TEMPORARY;
  fs.mkdtempSync = (prefix) => ((folder) => (fs.mkdirSync(folder), folder))(prefix + randomUUID().slice(0, 6));
  fs.promises.mkdtemp = async (prefix) => fs.mkdtempSync(prefix);
}

function install() {
  fixSources();
  watch(globalThis, "", ["fetch"], "network");
  watch(require("net").Socket.prototype, "net.Socket.", ["connect"], "network");
  watch(require("net").Server.prototype, "net.Server.", ["listen"], "network");
  for (const resolver of [require("dns"), require("dns").promises]) watch(resolver, "dns.", ["lookup", "resolve", "resolve4"], "network");
  watch(require("dgram"), "dgram.", ["createSocket"], "network");
  watch(require("child_process"), "child_process.", Object.keys(require("child_process")).filter((name) => /^[a-z]/.test(name)), "system");
  watch(process, "process.", ["exit", "kill", "chdir"], "system");
  for (const files of [fs, fs.promises]) watch(files, "fs.", Object.keys(files).filter((name) => WRITES.test(name)), "system");
  require("module").syncBuiltinESMExports();
}

// Every call, and every loading of the modules, starts with the same draws and an empty folder.
function reset() {
  isInCall = false;
  if (used.files) {
    rmSync(TEMPORARY, { recursive: true, force: true });
    mkdirSync(TEMPORARY, { recursive: true });
  }
  used = {};
}

function begin() {
  seen = null;
  isInCall = true;
}

function end() {
  isInCall = false;
  return seen;
}

const uses = () => (Object.keys(used).length ? [{ ...used }] : []);

module.exports = { TEMPORARY, begin, end, install, isTemporary, notice, now, reset, uses, watch };
