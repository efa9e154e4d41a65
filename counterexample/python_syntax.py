"""Parsing Python in a service, where many threads do so at once."""

import ast
import threading

# Before 3.11.8, all threads share the parser's count of its depth, and two at once end in a SystemError.
_ONE_AT_A_TIME = threading.RLock()


def parse_module(source: str | bytes, name: str = "<unknown>") -> ast.Module:
    with _ONE_AT_A_TIME:
        return ast.parse(source, name)


def parse_expression(text: str) -> ast.expr:
    with _ONE_AT_A_TIME:
        return ast.parse(text, mode="eval").body
