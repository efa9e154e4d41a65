// A reporter for node:test. It writes the records that command_recorder.py writes for Python, and prints nothing.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

const OWN = path.dirname(__dirname);
const ROOT = path.dirname(OWN);
const DETAIL_KEPT = 20000;
const MOST_CAUSES = 100;

function record(event, fields) {
  fs.appendFileSync(path.join(OWN, "records"), `${JSON.stringify({ event, ...fields })}\n`);
}

function refusedCall(error) {
  for (let depth = 0; error && depth < MOST_CAUSES; error = error.cause, depth++) {
    const isOutside = error.code === "EACCES" && error.path && !path.resolve(error.path).startsWith(ROOT + path.sep);
    const isRefused = isOutside || ["EPERM", "ENOSYS"].includes(error.code) || error.syscall === "getaddrinfo";
    if (error.syscall && isRefused) return String(error.message).slice(0, 200);
  }
  return "";
}

module.exports = async function* (events) {
  const namesByFile = new Map();
  for await (const { type, data } of events) {
    if (!["test:start", "test:pass", "test:fail"].includes(type)) continue;
    const file = data.file ? path.relative(ROOT, data.file.replace(/^file:\/\//, "")) : "";
    const names = [...(namesByFile.get(file) ?? []).slice(0, data.nesting), data.name];
    namesByFile.set(file, names);
    const error = data.details?.error;
    if (type === "test:start" || data.details?.type === "suite") continue;
    // Node reports a file as one test if it ends before it has reported any.
    const isFile = data.nesting === 0 && path.resolve(data.name) === path.resolve(ROOT, file);
    const isSkipped = data.skip !== undefined || data.todo !== undefined;
    record("test", {
      name: isFile ? file : [file, ...names].filter(Boolean).join("."),
      scope: isFile ? "group" : "test",
      outcome: isSkipped ? "skipped" : error ? "failure" : "passed",
      detail: String(error?.cause?.stack ?? error?.message ?? "").slice(0, DETAIL_KEPT),
      refused_call: refusedCall(error),
    });
  }
};
