"""Generates the OpenAPI description from the routes' declarations and their pydantic models."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, models_json_schema

from engine.game import Json
from gateway.http.models.common import PostHeaders, Refusal
from gateway.http.models.inputs import Input
from gateway.http.responses import status_of
from gateway.http.routing import API, JSON, Route

_Model = tuple[Any, JsonSchemaMode]
"""A model, and whether it stands in a request (validation) or in an answer (serialization)."""

_ABOUT = (
    "Times are Unix seconds. Clients must ignore keys that they do not know. "
    "In a request's body, a field that is null counts as left out, and unknown fields are ignored."
)
_TOKENS = {
    "player": "A player's token.",
    "operator": "The admin token, or a named one. A read-only token may only GET.",
    "site": "A named token with the scope `sign_in`.",
    "scraper": "The setting `scrape_token`.",
}
_BYTES = {"type": "string", "format": "binary"}


class _Schemas(GenerateJsonSchema):
    """Leaves out the titles that repeat a field's name, and the None that stands for a field that is absent."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: Any) -> Json:
        return self.generate_inner(schema["schema"]) if self.mode == "validation" else super().nullable_schema(schema)

    def default_schema(self, schema: Any) -> Json:
        if schema.get("default") is None:
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)


def describe(routes: Sequence[Route]) -> Json:
    models: list[_Model] = [(Refusal, "serialization")]
    models += [(model, "serialization") for route in routes for model in (route.answer, route.under_way) if model]
    models += [(route.models["body"], "validation") for route in routes if "body" in route.models]
    references, shared = models_json_schema(
        models, ref_template="#/components/schemas/{model}", schema_generator=_Schemas
    )
    paths: Json = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, references)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Paizhuo", "version": "1", "description": _ABOUT},
        "paths": paths,
        "components": {
            "schemas": shared["$defs"],
            "securitySchemes": {
                name: {"type": "http", "scheme": "bearer", "description": meaning} for name, meaning in _TOKENS.items()
            },
        },
    }


def _operation(route: Route, references: Mapping[_Model, Json]) -> Json:
    operation: Json = {
        "operationId": "_".join([route.method.lower(), *re.findall(r"[a-z]+", route.path.removeprefix(API))]),
        "summary": route.summary,
        "tags": [route.tag],
        "security": [{token: []} for token in route.access.tokens],
        "parameters": [
            *_parameters("path", route.models.get("path")),
            *_parameters("query", route.models.get("query")),
            *_parameters("header", PostHeaders if route.method == "POST" else None),
        ],
        "responses": {
            str(route.status): _success(route, references),
            **_refusals(route, references[Refusal, "serialization"]),
        },
    }
    if route.under_way is not None:
        progress = _content(JSON, references[route.under_way, "serialization"])
        operation["responses"]["202"] = {"description": "Not ready yet. Ask again.", **progress}
    if body := route.models.get("body"):
        required = any(field.is_required() for field in body.model_fields.values())
        return operation | {"requestBody": {"required": required, **_content(JSON, references[body, "validation"])}}
    if route.upload is not None:
        return operation | {"requestBody": {"required": True, **_content(route.upload, _BYTES)}}
    return operation


def _parameters(place: str, model: type[Input] | None) -> list[Json]:
    if model is None:
        return []
    schema = model.model_json_schema(schema_generator=_Schemas)
    return [
        {"name": name, "in": place, "required": name in schema.get("required", ()), "schema": field}
        for name, field in schema["properties"].items()
    ]


def _success(route: Route, references: Mapping[_Model, Json]) -> Json:
    if route.status == 101:
        return {"description": "See docs/protocol.md."}
    if route.answer is not None:
        schema = references[route.answer, "serialization"]
    else:
        schema = {"type": "string"} if route.media_type.startswith("text/") else _BYTES
    return {"description": "Success.", **_content(route.media_type, schema)}


def _refusals(route: Route, refusal: Json) -> Json:
    by_status: dict[str, list[str]] = defaultdict(list)
    for code in sorted(route.refusal_codes()):
        by_status[str(status_of(code))].append(f"`{code}`")
    meanings = {status: f"Refused as {' or '.join(codes)}." for status, codes in sorted(by_status.items())}
    meanings["default"] = "A refusal. After a 4xx nothing has changed."
    return {status: {"description": meaning, **_content(JSON, refusal)} for status, meaning in meanings.items()}


def _content(media_type: str, schema: Json) -> Json:
    return {"content": {media_type: {"schema": schema}}}
