"""A request's parameters, as Rails gathers them: from the body, JSON or a form, and from the query, which wins."""

import json
from typing import Any, NoReturn

from flask import Response, abort, g, jsonify, request


def refuse(code: int, text: str) -> NoReturn:
    abort(error(code, text))


def error(code: int, text: str) -> Response:
    response = jsonify(error=text)
    response.status_code = code
    return response


def given() -> dict[str, Any]:
    if "parameters" not in g:
        g.parameters = _body() | request.args.to_dict()
    parameters: dict[str, Any] = g.parameters
    return parameters


def text(name: str) -> str:
    value = given().get(name)
    return str(value) if isinstance(value, str | int) else ""


def is_on(name: str) -> bool:
    return given().get(name) == "true"


def _body() -> dict[str, Any]:
    if not request.is_json:
        return request.form.to_dict()
    data = request.get_data(cache=False)
    try:
        body = json.loads(data, strict=False) if data.strip() else {}
    except (ValueError, RecursionError) as cause:
        refuse(400, f"the body is not valid JSON: {cause}")
    return body if isinstance(body, dict) else {}
