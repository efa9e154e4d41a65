// Runs in the jail: counts the probes that review/javascript/probes.py has put into the files under review.
"use strict";

const counts = new Map();
Object.defineProperty(globalThis, "hit$", { value: (probe) => void counts.set(probe, (counts.get(probe) ?? 0) + 1) });

// Says which spans a call ran, and which probes it was the first to hit so often.
class Marker {
  constructor(manifest, spans, known = []) {
    Object.assign(this, { spans, known: new Set(known), spansOf: new Map() });
    for (const path of new Set(spans.map(([path]) => path))) {
      for (const [probe, lines] of manifest[path]?.probes ?? []) this.spansOf.set(probe, this.spansAt(path, lines));
    }
  }

  spansAt(file, lines) {
    const holds = ([path, first, last]) => path === file && lines.some((line) => first <= line && line <= last);
    return this.spans.flatMap((span, at) => (holds(span) ? [at] : []));
  }

  begin() {
    counts.clear();
  }

  ran() {
    return [...new Set([...counts.keys()].flatMap((probe) => this.spansOf.get(probe) ?? []))];
  }

  marks(error, project) {
    const ran = this.ran();
    // A probe is new again on a call that comes to a span.
    const features = Array.from(counts, ([probe, count]) => probe * 8 + (ran.length ? 4 : 0) + (count > 7 ? 3 : Math.min(count - 1, 2)));
    const steps = [...counts.values()].reduce((sum, count) => sum + count, 0);
    const fresh = features.filter((feature) => !this.known.has(feature) && this.known.add(feature));
    const frames = typeof error?.stack === "string" ? [...error.stack.matchAll(/([^\s(]+):(\d+):\d+/g)] : [];
    return { ran, steps, new: fresh, raised_in: frames.flatMap(([, file, line]) => this.spansAt(file.replace(project, ""), [+line])) };
  }
}

module.exports = { Marker };
