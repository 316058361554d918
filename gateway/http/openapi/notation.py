"""A short way to write schemas and operations."""

import re
from collections.abc import Mapping

from engine.game import Json
from gateway.http.api import API

Operation = tuple[str, str, Json]

SCHEMAS: Json = {}
"""Filled by `named`."""

STRING: Json = {"type": "string"}
INTEGER: Json = {"type": "integer"}
NUMBER: Json = {"type": "number"}
BOOLEAN: Json = {"type": "boolean"}
TIME: Json = {"type": "number", "description": "Unix seconds."}
BYTES: Json = {"type": "string", "format": "binary"}


def named(name: str, schema: Json) -> Json:
    SCHEMAS[name] = schema
    return {"$ref": f"#/components/schemas/{name}"}


def record(optional: Mapping[str, Json] | None = None, /, **required: Json) -> Json:
    return {"type": "object", "properties": {**required, **(optional or {})}, "required": list(required)}


def free(description: str) -> Json:
    """An object whose keys are a game's own, or are told elsewhere."""
    return {"type": "object", "description": description}


def list_of(items: Json) -> Json:
    return {"type": "array", "items": items}


def map_of(values: Json) -> Json:
    return {"type": "object", "additionalProperties": values}


def or_null(schema: Json) -> Json:
    return {"anyOf": [schema, {"type": "null"}]}


def one_of(*names: str) -> Json:
    return {"type": "string", "enum": list(names)}


def line(most_characters: int) -> Json:
    return {"type": "string", "minLength": 1, "maxLength": most_characters}


def between(least: int, most: int) -> Json:
    return {"type": "integer", "minimum": least, "maximum": most}


def noted(schema: Json, description: str) -> Json:
    return {**schema, "description": description}


TEXT = named("Text", record(zh=STRING, en=STRING))
_REFUSAL = named("Refusal", record(error=record(code=STRING, message=noted(STRING, "In Chinese."), message_en=STRING)))
_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Repeated with its key within a day, a request has one effect and the same answer.",
    "schema": line(200),
}


class Section:
    """Operations that share a tag, a prefix and their tokens."""

    def __init__(self, listed: list[Operation], tag: str, *tokens: str, prefix: str = API) -> None:
        self._listed, self._tag, self._tokens, self._prefix = listed, tag, tokens, prefix

    def get(self, path: str, summary: str, gives: Json, media_type: str = "application/json", **query: Json) -> None:
        self.add("get", path, summary, {"200": _content(gives, media_type)}, query)

    def page(self, path: str, summary: str, name: str, item: Json, cursor: Json = INTEGER, **query: Json) -> None:
        paging = {"before": noted(cursor, "The `next` of the page before."), "limit": between(1, 100) | {"default": 20}}
        gives = record(**{name: list_of(item)}, next=or_null(cursor))
        self.add("get", path, f"{summary}, newest first", {"200": _content(gives)}, query | paging)

    def post(self, path: str, summary: str, takes: Json | None, gives: Json, status: int = 200) -> None:
        operation = self.add("post", path, summary, {str(status): _content(gives)}, {})
        if takes is not None:
            operation["requestBody"] = {"required": bool(takes["required"]), "content": _content(takes)["content"]}

    def add(self, method: str, path: str, summary: str, answers: Json, query: Mapping[str, Json]) -> Json:
        path = self._prefix + path
        in_path = [
            {"name": name, "in": "path", "required": True, "schema": STRING} for name in re.findall(r"{(\w+)}", path)
        ]
        in_query = [{"name": name, "in": "query", "schema": schema} for name, schema in query.items()]
        refused = _content(_REFUSAL) | {"description": "A refusal. After a 4xx nothing has changed."}
        operation = {
            "operationId": "_".join([method, *re.findall(r"[a-z]+", path.removeprefix(API))]),
            "summary": summary,
            "tags": [self._tag],
            "security": [{token: []} for token in self._tokens],
            "parameters": [*in_path, *in_query, *([_KEY] if method == "post" else [])],
            "responses": {**answers, "default": refused},
        }
        self._listed.append((method, path, operation))
        return operation


def _content(schema: Json, media_type: str = "application/json") -> Json:
    return {"description": "Success.", "content": {media_type: {"schema": schema}}}
