// Runs on a remote back end, on any Node.js from 12: starts a program, and holds each of its replies to its limits.
// execution/batched describes the job that it is given and the lines that it prints.
"use strict";

const fs = require("fs");
const path = require("path");
const { spawn } = require("child_process");
const { constants: { signals }, totalmem } = require("os");

const POLL_MILLISECONDS = 10;
const ASLEEP_SHARE = 0.03;
const STDERR_KEPT = 2048;
const UNFIT_MACHINE = 78;
const REPORTER_BYTES = 16 << 20; // the memory of the thread below is not the program's

// Node cannot read another process's CPU time, so a thread inside the program reports it on descriptor 5.
const REPORTER = `
  const flags = require("worker_threads").workerData;
  Atomics.store(flags, 0, 1);
  Atomics.notify(flags, 0);
  for (let pause = ${POLL_MILLISECONDS}, before = 0; ; ) {
    const { user, system } = process.cpuUsage();
    require("fs").writeSync(5, (user + system) / 1e6 + "\\n");
    // Seldom while the program sleeps: on a slow machine, these reports alone would make it look busy.
    pause = user + system - before < 200 * pause ? Math.min(2 * pause, 100) : ${POLL_MILLISECONDS};
    before = user + system;
    Atomics.wait(flags, 1, 0, pause);
  }`;
const PRELOAD = `
  const { Worker, isMainThread } = require("worker_threads");
  if (isMainThread) {
    const flags = new Int32Array(new SharedArrayBuffer(8));
    new Worker(${JSON.stringify(REPORTER)}, { eval: true, workerData: flags, execArgv: [] }).unref();
    Atomics.wait(flags, 0, 0, 5000);
  }`;

const now = () => Number(process.hrtime.bigint()) / 1e9;

function print(text) {
  const data = Buffer.from(text, "latin1");
  for (let sent = 0; sent < data.length; ) sent += fs.writeSync(1, data, sent);
}

// Resident, without the files that it has mapped.
function memoryBytes(pid) {
  try {
    const status = fs.readFileSync(`/proc/${pid}/status`, "latin1");
    return 1024 * (/VmRSS:\s*(\d+)/.exec(status)[1] - /RssFile:\s*(\d+)/.exec(status)[1]);
  } catch (_) {
    return 0; // it has just ended
  }
}

// Running out of memory below the limit would be blamed on the program.
function checkMachine(limit) {
  const total = Math.floor(totalmem() / 2 ** 20);
  if (!memoryBytes(process.pid)) fs.writeSync(2, "it has no /proc, so memory cannot be limited\n");
  else if (totalmem() < limit) fs.writeSync(2, `it has only ${total} MiB of memory; lower --memory-limit\n`);
  else return;
  process.exit(UNFIT_MACHINE);
}

// Node cannot set a limit, so a shell does. Writing a core would count as the call's time.
function withStack(bytes, command) {
  const limits = `ulimit -c 0; ulimit -s ${Math.floor(bytes / 1024)} 2>/dev/null || ulimit -s "$(ulimit -H -s)"`;
  return bytes ? ["/bin/sh", "-c", `${limits}; exec "$@"`, "sh", ...command] : command;
}

class Supervisor {
  constructor(job) {
    this.job = job;
    this.unfinished = this.stderr = "";
    this.answered = this.printed = this.cpu = 0;
    this.began = this.loadedAt = now();
    this.restartClock();
    if (job.memory_bytes) checkMachine(job.memory_bytes);
    fs.mkdirSync("program");
    for (const [name, content] of Object.entries(job.files)) {
      fs.mkdirSync(path.dirname(path.join("program", name)), { recursive: true });
      fs.writeFileSync(path.join("program", name), Buffer.from(content, "base64"));
    }
    fs.writeFileSync("preload.cjs", PRELOAD);
    const stdio = ["ignore", "ignore", "pipe", 0, "pipe", "pipe"];
    const flags = ["--require", path.resolve("preload.cjs")];
    const [command, ...words] = withStack(job.stack_bytes, [process.execPath, ...flags, ...job.arguments]);
    this.child = spawn(command, words, { cwd: "program", stdio });
    const [, , errors, , replies, reports] = this.child.stdio;
    errors.on("data", (chunk) => (this.stderr = (this.stderr + chunk.toString("latin1")).slice(-STDERR_KEPT)));
    replies.on("data", (chunk) => this.readReplies(chunk.toString("latin1")));
    reports.on("data", (chunk) => this.readReports(chunk.toString()));
    this.child.on("close", (code, signal) => this.finish(signal ? "signalled" : "exited", code, signals[signal]));
    setInterval(() => this.checkLimits(), POLL_MILLISECONDS);
  }

  // The clock starts at the next report, so it errs in the program's favour.
  restartClock() {
    this.askedAt = now();
    this.cpuWhenAsked = null;
  }

  finish(reason, code, signal) {
    this.child.kill("SIGKILL");
    const stderr = this.stderr.replace(/[^\n -~]/g, "?");
    print(`E${JSON.stringify({ reason, exit_code: code || 0, signal: signal || 0, stderr })}\n`);
    process.exit(0);
  }

  readReports(text) {
    this.cpu = Math.max(this.cpu, Number(text.split("\n").slice(-2)[0]) || 0);
    if (this.cpuWhenAsked === null) this.cpuWhenAsked = this.cpu;
  }

  readReplies(text) {
    this.unfinished += text;
    if (text.includes("\n")) {
      const lines = this.unfinished.split("\n");
      this.unfinished = lines.pop();
      this.restartClock();
      for (const line of lines) if (line) this.passOn(line);
      if (this.answered > this.job.prelude && !this.hasRoom()) this.finish("paused");
    }
    if (this.unfinished.length > this.job.reply_bytes) this.finish("output_limit");
  }

  passOn(line) {
    const { job } = this;
    if (line.length > job.reply_bytes) this.finish("output_limit");
    this.printed += line.length + 2;
    if (this.printed > job.output_bytes) this.finish(this.answered > job.prelude ? "paused" : "output_limit");
    print(`R${line}\n`);
    if (++this.answered === job.prelude) this.loadedAt = now();
    if (this.answered === job.requests) this.finish("paused");
  }

  // Whether the next request can have its whole limit before the server's own is reached.
  hasRoom() {
    const { job } = this;
    const { user, system } = process.cpuUsage();
    const cpuLeft = job.total_cpu - (user + system) / 1e6 - this.cpu;
    const wallLeft = job.total_wall - (now() - this.began);
    return cpuLeft >= job.cpu && wallLeft >= job.idle && now() - this.loadedAt < job.slice;
  }

  checkLimits() {
    const stage = this.answered < this.job.prelude ? "prelude_" : "";
    const used = this.cpuWhenAsked === null ? 0 : this.cpu - this.cpuWhenAsked;
    const waited = now() - this.askedAt;
    if (used > this.job[`${stage}cpu`]) this.finish("cpu_limit");
    if (waited > this.job[`${stage}idle`] && used < ASLEEP_SHARE * waited) this.finish("wall_limit");
    const memory = this.job.memory_bytes;
    if (memory && memoryBytes(this.child.pid) > memory + REPORTER_BYTES) this.finish("memory_limit");
  }
}

function supervise(job) {
  new Supervisor(JSON.parse(job));
}
