// Runs in the jail: asks V8 which lines of some files a batch of calls has run.
"use strict";

const { Session } = require("inspector");

class Coverage {
  // V8 counts blocks only in code that is compiled after this.
  constructor(paths) {
    this.paths = paths;
    this.scripts = new Map();
    this.session = new Session();
    this.session.connect();
    this.post("Profiler.enable");
    this.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  }

  // A session with its own thread is answered before this returns.
  post(method, parameters) {
    let answer;
    this.session.post(method, parameters, (_, result) => (answer = result));
    return answer;
  }

  add(path, url, body) {
    this.scripts.set(url, { path, body });
  }

  // Since the last time that they were taken.
  takeLines() {
    const lines = Object.fromEntries(this.paths.map((path) => [path, []]));
    for (const { url, functions } of this.post("Profiler.takePreciseCoverage").result) {
      const script = this.scripts.get(url);
      if (script) lines[script.path] = linesRun(script.body, functions.flatMap(({ ranges }) => ranges));
    }
    return lines;
  }

  close() {
    this.post("Profiler.stopPreciseCoverage");
    this.session.disconnect();
  }
}

// A line has run if one of its words has. One whose words were only types goes by the block that it is in.
function linesRun(body, ranges) {
  const hasRun = new Uint8Array(body.length + 1);
  ranges.sort((one, other) => other.endOffset - other.startOffset - (one.endOffset - one.startOffset));
  for (const { startOffset, endOffset, count } of ranges) hasRun.fill(count ? 1 : 0, startOffset, endOffset);
  const numbers = [];
  let start = 0;
  body.split("\n").forEach((line, index) => {
    const offsets = [...line.matchAll(/[\w$]+/g)].map((word) => word.index);
    if ((offsets.length ? offsets : [line.search(/\S|$/)]).some((offset) => hasRun[start + offset])) numbers.push(index + 1);
    start += line.length + 1;
  });
  return numbers;
}

module.exports = { Coverage };
