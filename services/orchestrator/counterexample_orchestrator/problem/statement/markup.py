"""A statement in HTML, from a fragment to a saved page, as the text that a reader sees."""

import html
import re
from typing import NamedTuple

_ATTRIBUTE = r"""\s+[^\s<>"'=/]++(?:\s*=\s*(?:"[^"]*+"|'[^']*+'|[^\s<>"']++))?"""
_TAG = re.compile(rf"<(/?)([A-Za-z][\w:-]{{0,40}}+)((?:{_ATTRIBUTE}){{0,60}}+)\s*(/?)>|<!--|<[!?][A-Za-z][^<>]*+>")
_CODE = re.compile(r"^```(?s:.*?)(?:^```|\Z)|`[^`\n]*+`|\"[^\"\n]*+\"", re.M)
_SIGNS_OF_HTML = re.compile(r"</(?:p|div|li|pre|h[1-6]|td|body|html|code|strong|sup|sub|var|span)>|<br ?/?>", re.I)

_PARAGRAPHS = {"p", "pre", "ul", "ol", "dl", "table", "section", "blockquote", "hr", *(f"h{n}" for n in range(1, 7))}
_LINES = {"div", "li", "tr", "dt", "dd", "center", "article", "main", "body", "html", "details", "summary"}
_VOID = {"br", "hr", "img", "meta", "link", "input", "wbr", "source", "col", "base", "area", "embed"}
_RAW = {"script", "style", "textarea", "title"}
_UNSEEN = {"nav", "footer", "button", "select", "svg", "noscript", "template", "iframe", "math", "mjx-container"}
# Copy buttons, side bars, and the drawn form of a formula whose source is kept.
_UNSEEN_CLASS = re.compile(r"\b(?:MathJax\w*|MJX\w*|katex-html|btn-copy|div-btn-copy|input-output-copier|sidebar)\b")
_STATEMENT = re.compile(r"""<div class=["']problem-statement["']""")
_COPIED_SUBSCRIPT = re.compile(r"(?<=\w) \n([\w,+−-]{1,8})\n\u200b\n ")
_DEEPEST = 200


class _Element(NamedTuple):
    name: str
    is_seen: bool
    keeps_spaces: bool
    start: int  # among the pieces written
    is_block: bool = False
    is_verbatim: bool = False  # within <pre>


def to_plain(text: str) -> str:
    """Plain text and Markdown come back as they are, unless they hold formulas that a browser broke into lines."""
    if not _SIGNS_OF_HTML.search(_CODE.sub("", text)):
        return _with_whole_formulas(text)
    statement = _STATEMENT.search(text)
    page = _Page(text[statement.start() :] if statement else text, stops_after_first_element=bool(statement))
    lines = [line.rstrip() for line in page.text().replace("$$$$$$", "$").replace("$$$", "$").split("\n")]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n") + "\n"


def _with_whole_formulas(text: str) -> str:
    """Copied from KaTeX, each formula starts a line, and each subscript and superscript has one of its own."""
    if not (_COPIED_SUBSCRIPT.search(text) or re.search(r"\b10 \n\d\d?\n ", text)):
        return text
    statement, *samples = re.split(r"(?m)^(?=Sample Input)", text, maxsplit=1)
    statement = _COPIED_SUBSCRIPT.sub(
        lambda found: f"_{found[1]}" if found[1].isalnum() else f"_{{{found[1]}}}", statement
    )
    statement = re.sub(r"(?<=[\w)]) \n([-−]?\w{1,4})\n ", r"^\1", statement)
    return "".join([re.sub(r"(?<=[ (])\n(?=\S)", "", statement), *samples])


class _Page:
    def __init__(self, source: str, *, stops_after_first_element: bool) -> None:
        self._source = source
        self._stops_early = stops_after_first_element
        self._closed = {name.lower() for name in re.findall(r"</([\w:-]{1,41})\s*>", source)}
        self._has_english = "lang-en" in source
        self._pieces: list[str] = []
        # Outside any element the text may be Markdown, whose line breaks count.
        self._open = [_Element("", is_seen=True, keeps_spaces=True, start=0)]

    def text(self) -> str:
        position = 0
        while tag := _TAG.search(self._source, position):
            self._write(self._source[position : tag.start()])
            position = self._handle(tag)
            if self._stops_early and len(self._open) == 1:
                return "".join(self._pieces)
        self._write(self._source[position:])
        return "".join(self._pieces)

    def _handle(self, tag: re.Match[str]) -> int:
        """Returns where the text goes on."""
        closes, name, attributes = tag[1], (tag[2] or "").lower(), tag[3]
        if tag[0] == "<!--":
            return self._past("-->", tag.end())[1]
        if not name:
            return tag.end()
        if closes:
            self._close(name)
        elif name in _RAW and name in self._closed:
            end, after = self._past(rf"</{name}\s*>", tag.end())
            self._write(f"${self._source[tag.end() : end]}$" if "math/tex" in attributes else "")
            return after
        elif not self._is_tag(name, attributes, bool(tag[4])):
            self._write(tag[0])
        elif name == "br":
            self._pieces.append("\n" if self._open[-1].is_seen else "")
        elif name in _VOID or tag[4]:
            self._break(2 * (name == "hr"))
        else:
            self._start(name, attributes)
        return tag.end()

    def _is_tag(self, name: str, attributes: str, closes_itself: bool) -> bool:
        """`vector<int>` is none, nor is the middle of `a<b and c>d`."""
        if attributes and "=" not in attributes and len(name) == 1:
            return False
        return closes_itself or any(name in known for known in (self._closed, _VOID, _PARAGRAPHS, _LINES))

    def _past(self, pattern: str, position: int) -> tuple[int, int]:
        found = re.compile(pattern, re.I).search(self._source, position)
        return found.span() if found else (len(self._source),) * 2

    def _start(self, name: str, attributes: str) -> None:
        if name in ("p", "li") and self._open[-1].name == name:
            self._close(name)
        outer = self._open[-1]
        is_hidden = name in _UNSEEN or bool(_UNSEEN_CLASS.search(attributes))
        is_hidden = is_hidden or (self._has_english and "lang-ja" in attributes)
        is_seen = outer.is_seen and not is_hidden
        if name == "annotation" and "x-tex" in attributes:
            formula = next((depth for depth, each in enumerate(self._open) if each.name == "math"), 1)
            is_seen = self._open[formula - 1].is_seen
        is_block = name in _PARAGRAPHS or name in _LINES
        is_verbatim = name == "pre" or outer.is_verbatim
        if is_seen:
            self._break(0 if name == "p" and outer.name == "li" else 2 if name in _PARAGRAPHS else int(is_block))
            self._pieces.append("- " if name == "li" else " " if name in ("td", "th") else "")
        if len(self._open) < _DEEPEST:
            keeps_spaces = is_verbatim or (outer.keeps_spaces and not is_block)
            self._open.append(_Element(name, is_seen, keeps_spaces, len(self._pieces), is_block, is_verbatim))

    def _close(self, name: str) -> None:
        depth = next((depth for depth in range(len(self._open) - 1, 0, -1) if self._open[depth].name == name), 0)
        if not depth:
            return
        element = self._open[depth]
        del self._open[depth:]
        if not element.is_seen:
            return
        if name in ("sup", "sub"):
            self._pieces[element.start :] = [_script(name, "".join(self._pieces[element.start :]).strip())]
        elif element.is_block:
            self._break(2 if name in _PARAGRAPHS and self._open[-1].name != "li" else 1)

    def _write(self, raw: str) -> None:
        if not raw or not self._open[-1].is_seen:
            return
        if not self._open[-1].keeps_spaces:
            raw = re.sub(r"[ \t\r\n]+", " ", raw)
            raw = raw.lstrip(" ") if self._tail()[-1:] in ("", " ", "\n") else raw
        elif self._open[-1].name == "pre" and self._open[-1].start == len(self._pieces):
            raw = raw.removeprefix("\n")
        # html.unescape alone would also read the `&not` of `a&note`.
        raw = re.sub(r"&#?\w{1,31};", lambda entity: html.unescape(entity[0]), raw)
        self._pieces.append(raw.replace("\xa0", " ").replace("\u2009", " ").replace("\u200b", ""))

    def _break(self, newlines: int) -> None:
        tail = self._tail()
        if missing := max(0, newlines - (len(tail) - len(tail.rstrip("\n")))):
            self._pieces.append("\n" * missing)

    def _tail(self) -> str:
        return "".join(piece[-2:] for piece in self._pieces[-30:])[-2:]


def _script(name: str, content: str) -> str:
    if not content or (name == "sup" and content in ("st", "nd", "rd", "th")):
        return content
    return ("^" if name == "sup" else "_") + (content if re.fullmatch(r"-?\w+", content) else f"{{{content}}}")
