// Runs in the jail: stands in for what a renderer, a bundler or a browser would supply. A call that uses any is not judged.
"use strict";

const Module = require("module");
const { notice, watch } = require("./review_effects.cjs");

const ASSET = /\.(css|s[ac]ss|less|svg|png|jpe?g|gif|webp|avif|ico|woff2?|[ot]tf|mp[34]|webm)$|\?\w+$|^(server|client)-only$/;
const HAS_HOOKS = /^(react|react-dom|preact\/(hooks|compat))$/;
const HOOK = /^use([A-Z]|$)/;
const BROWSERS_OWN =
  /^(window|self|document|navigator|location|history|screen|(local|session)Storage|indexedDB|alert|confirm|matchMedia|getComputedStyle|\w+AnimationFrame|\w+Observer|DOMParser|XMLHttpRequest|Image|File(Reader)?|(HTML|SVG)?\w*Element) is not defined$/;
// In every string that a stand-in gives, so that it is known in whatever a module makes of it as it loads.
const TAINT = "\ufdd0";

const isNeeded = (what) => notice("renderer", what);

function standIn(what, member = (key) => TAINT + key) {
  const touched = (act) => (...given) => (isNeeded(what), act(...given));
  const traps = Object.fromEntries(Object.getOwnPropertyNames(Reflect).map((name) => [name, touched(Reflect[name])]));
  const get = (_, key) => (key === Symbol.toPrimitive ? () => TAINT : typeof key === "string" && key !== "__esModule" ? member(key) : undefined);
  return new Proxy({}, { ...traps, get: touched(get) });
}

function markup() {
  isNeeded("it makes JSX or calls a hook");
  return standIn("it uses JSX");
}

// Like `process.env` in the jail, it has none of the project's settings.
const environment = standIn("it uses import.meta.env", () => undefined);

function requireOrStandIn(specifier, native) {
  const isAsset = ASSET.test(specifier) || ASSET.test(native.resolve(specifier));
  return isAsset ? standIn(`it uses ${specifier}`) : native(specifier);
}

function inspect(value) {
  if (typeof value === "string" ? value.includes(TAINT) : typeof value === "object" && value && "$$typeof" in value) {
    isNeeded("its result holds an element, or comes from a stylesheet or an image");
  }
}

function lacksBrowser(error) {
  return error instanceof ReferenceError && BROWSERS_OWN.test(error.message);
}

// Under whatever name a hook is called, it comes from one of a few packages.
function watchHooks() {
  const load = Module._load;
  const watched = new WeakSet();
  Module._load = function (request, ...rest) {
    const exported = load.call(this, request, ...rest);
    if (HAS_HOOKS.test(request) && Object(exported) === exported && !watched.has(exported)) {
      watched.add(exported);
      const hooks = Object.keys(exported).filter((name) => HOOK.test(name) && Reflect.set(exported, name, exported[name]));
      watch(exported, "", hooks, "renderer");
    }
    return exported;
  };
}

module.exports = { environment, inspect, lacksBrowser, markup, requireOrStandIn, watchHooks };
