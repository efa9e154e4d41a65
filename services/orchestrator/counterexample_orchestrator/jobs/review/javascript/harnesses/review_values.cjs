// Runs in the jail: a result as its callers can see it. review/comparing/results.py describes the forms.
"use strict";

const { inspect } = require("./review_bundling.cjs");

const { stringify } = JSON;
const MOST_PARTS = 5000;
const DEEPEST = 20;
const DEEPEST_OBJECT = 3; // as in review_values.py
const MOST_YIELDED = 100;
const LONGEST_TEXT = 100000;
const TOO_LARGE = Symbol("too large");

const written = (text) => ["written", text, text];
const inOrder = (items, key) => items.sort((one, other) => (stringify(key(one)) < stringify(key(other)) ? -1 : 1));

function describe(whole) {
  let room = MOST_PARTS;
  let openObjects = 0;
  const open = [];

  function part(value) {
    if (--room < 0 || open.length > DEEPEST || (typeof value === "string" && value.length > LONGEST_TEXT)) throw TOO_LARGE;
    inspect(value);
    if (value === null || typeof value === "string" || Number.isFinite(value)) return value;
    if (typeof value === "function") return ["opaque", "a function"];
    if (typeof value !== "object") return written(typeof value === "bigint" ? `${value}n` : String(value));
    if (open.includes(value)) return ["opaque", "itself"];
    open.push(value);
    const described = compound(value);
    open.pop();
    return described;
  }

  function yielded(iterable) {
    const items = [];
    for (const item of iterable) if (items.push(part(item)) === MOST_YIELDED) break;
    return items;
  }

  function compound(value) {
    const entries = (pairs) => inOrder(Array.from(pairs, (pair) => pair.map((member) => part(member))), (pair) => pair[0]);
    const prototype = Object.getPrototypeOf(value);
    if (Array.isArray(value)) return ["list", Array.from(value, (member) => part(member))];
    if (value instanceof Set) return ["set", inOrder(Array.from(value, (member) => part(member)), (member) => member)];
    if (value instanceof Map) return ["map", entries(value)];
    if (value instanceof Date) return written(`new Date(${Number.isNaN(+value) ? NaN : stringify(value)})`);
    if (value instanceof RegExp) return written(String(value));
    if (value instanceof Promise) return ["opaque", "a promise"];
    if (typeof value.next === "function" && value[Symbol.iterator]) return ["iterator", yielded(value)];
    if (!prototype || prototype === Object.prototype || !prototype.constructor) return ["record", entries(Object.entries(value))];
    if (openObjects === DEEPEST_OBJECT) return ["opaque", "an inner object"];
    openObjects += 1;
    const seen = views(value, prototype);
    openObjects -= 1;
    return ["object", String(prototype.constructor && prototype.constructor.name), seen];
  }

  // Private properties are left out, so that renaming one changes nothing.
  function views(value, prototype) {
    const seen = {};
    const getters = Object.entries(Object.getOwnPropertyDescriptors(prototype)).filter(([, descriptor]) => descriptor.get);
    const names = ArrayBuffer.isView(value) ? [] : [...Object.keys(value), ...getters.map(([name]) => name)];
    for (const name of [...names, ...(value instanceof Error ? ["message"] : [])]) {
      try {
        if (/^[A-Za-z$][\w$]*$/.test(name)) seen[`@.${name}`] = part(value[name]);
      } catch (error) {
        if (error === TOO_LARGE) throw error;
      }
    }
    if (value[Symbol.iterator]) seen["[...@]"] = ["list", yielded(value)];
    else if (Object.hasOwnProperty.call(prototype, "toString") && !(value instanceof Error)) seen["String(@)"] = part(String(value));
    return seen;
  }

  try {
    return part(whole);
  } catch (error) {
    if (error === TOO_LARGE) return ["opaque", "a very large value"];
    throw error;
  }
}

module.exports = { describe };
