// Colours for code: comments, strings, numbers, keywords and calls. It makes nodes of text, never markup.

import { element } from "./page.js";

export const MAX_COLOURED = 200_000;

const SHARED = "break case catch class const continue default do else false finally for if new return switch throw true try while";
const C_LIKE = `${SHARED} bool boolean char double enum float int long private protected public short static this void`;
const SCRIPT = `${SHARED} async await delete export extends from function import in instanceof let null of this typeof undefined var yield`;
const KEYWORDS = {
  py: "and as assert async await break class continue def del elif else except False finally for from global if import in is lambda None nonlocal not or pass raise return True try while with yield",
  js: SCRIPT,
  ts: `${SCRIPT} any bigint boolean interface number private readonly string type void`,
  c: `${C_LIKE} define include NULL signed sizeof struct typedef unsigned volatile`,
  cpp: `${C_LIKE} auto constexpr define delete include namespace nullptr operator sizeof struct template typedef typename unsigned using`,
  java: `${C_LIKE} byte extends final implements import instanceof interface null package throws var`,
  cs: `${C_LIKE} foreach in namespace null out ref string using var`,
  go: `${SHARED} chan defer func go import interface map nil package range struct type var`,
  rs: `${SHARED} as enum fn impl in let loop match mod mut pub self struct trait use`,
  php: `${SHARED} as echo elseif foreach function null`,
  pas: "and array begin const div do downto else end for function if mod not of or procedure program repeat then to until var while",
  rb: `${SHARED} and begin def elsif end in module nil not or puts then unless until when`,
  pl: `${SHARED} elsif foreach last my next print sub unless until use`,
  sh: "case do done echo elif else esac fi for function if in local read return then until while",
};
const ALIASES = { cc: "cpp", cxx: "cpp", h: "cpp", hpp: "cpp", mjs: "js", cjs: "js" };
const COMMENTS = { py: "#.*", rb: "#.*", pl: "#.*", sh: "#.*", pas: String.raw`//.*|\{[^}]*\}?` };
const SLASHED_COMMENT = String.raw`//.*|/\*[^]*?(?:\*/|$)`;
const LONG_STRING = String.raw`"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|\x60[^\x60]*\x60?`;
const STRING = String.raw`${LONG_STRING}|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n]){0,200}'`;

/** Pairs of a piece of the text and its kind, which is empty for a plain one. */
function* tokens(text, ending) {
  const language = Object.hasOwn(ALIASES, ending) ? ALIASES[ending] : ending;
  let done = 0;
  if (Object.hasOwn(KEYWORDS, language) && text.length <= MAX_COLOURED) {
    const keywords = new Set(KEYWORDS[language].split(" "));
    const comment = COMMENTS[language] ?? SLASHED_COMMENT;
    const pattern = new RegExp(String.raw`(${comment})|(${STRING})|(\d[\w.]*)|[\p{L}_$][\p{L}\w$]*`, "gu");
    for (const { 0: piece, 1: isComment, 2: isString, 3: isNumber, index } of text.matchAll(pattern)) {
      const word = keywords.has(piece) ? "keyword" : text[index + piece.length] === "(" ? "call" : "";
      const kind = isComment ? "comment" : isString ? "string" : isNumber ? "number" : word;
      if (!kind) continue;
      yield [text.slice(done, index), ""];
      yield [piece, kind];
      done = index + piece.length;
    }
  }
  yield [text.slice(done), ""];
}

const toNode = ([piece, kind]) => (kind ? element("span", { className: `token-${kind}` }, piece) : piece);

export function highlight(code, language) {
  const pieces = tokens(code.textContent, language);
  code.replaceChildren();
  for (const piece of pieces) code.append(toNode(piece));
}

/** Two lines with the same `key` look the same, so an editor redraws only those that have changed. */
export function colouredLines(text, language) {
  const lines = [[]];
  for (const [piece, kind] of tokens(text, language)) {
    piece.split("\n").forEach((part, index) => {
      if (index) lines.push([]);
      if (part) lines.at(-1).push([part, kind]);
    });
  }
  return lines.map((line) => ({ key: JSON.stringify(line), nodes: () => line.map(toNode) }));
}
