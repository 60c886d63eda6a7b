"""The table of the API's operations. Both its routes and its OpenAPI description are made from it."""

from collections.abc import Awaitable, Callable
from enum import StrEnum
from types import NoneType, UnionType
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from linkdiver.options.check import Options
from linkdiver.options.declaration import declarations
from linkdiver.query import Group, LinkRecord, Order, PageRecord
from linkdiver.query.change_record import ChangeRecord
from linkdiver.version import VERSION
from linkdiver.web.app_state import RunStatus
from linkdiver.web.explorer.controls import Measure
from linkdiver.web.explorer.saved_queries import SavedQuery, Subject
from linkdiver.web.routes import api, explorer_api
from linkdiver.web.routes.workbook import XLSX
from linkdiver.web.runs.request_options import FOR_A_LIST, FOR_A_PAGE, FOR_A_SITE, LOGIN
from linkdiver.web.runs.uploaded_list import LARGEST_LIST_BODY

Schema = dict[str, Any]
TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}
CONTAINERS = {list: ("array", "items"), dict: ("object", "additionalProperties")}


def schema_of(shape: Any) -> Schema:
    """For a type, a dict of the shapes of an object's fields, or a list that holds the shape of its items.

    >>> schema_of([int | None])
    {'type': 'array', 'items': {'anyOf': [{'type': 'integer'}, {'type': 'null'}]}}
    """
    if shape is Any:
        return {}
    if isinstance(shape, dict):
        fields = {name: schema_of(each) for name, each in shape.items()}
        return {"type": "object", "properties": fields, "required": [*fields]}
    origin, inner = (list, shape) if isinstance(shape, list) else (get_origin(shape), get_args(shape))
    if origin is UnionType:
        return {"anyOf": list(map(schema_of, inner))}
    if origin is tuple:
        return {"type": "array", "items": {"anyOf": [schema_of(each) for each in inner if each is not ...]}}
    if origin:
        kind, key = CONTAINERS[origin]
        return {"type": kind, key: schema_of(inner[-1])}
    if issubclass(shape, StrEnum):
        return {"type": "string", "enum": list(shape)}
    return {"type": TYPES[shape]} if shape in TYPES else schema_of(get_type_hints(shape))


def _options_schema(allowed: dict[str, str], **others: Any) -> Schema:
    fields, declared = schema_of(others | LOGIN)["properties"], declarations(Options)
    for name, kind in allowed.items():
        plain = schema_of([str]) if kind == "array" else {"type": kind}
        fields[name] = plain | {"description": f"{declared[name].metavar} {declared[name].help}".strip()}
    return {
        "type": "object",
        "properties": fields,
        "required": [*others.keys() & {"url"}],
        "additionalProperties": False,
    }


class Operation(NamedTuple):
    method: str
    path: str
    endpoint: Callable[[Request], Awaitable[Response]]
    answer: Any = RunStatus
    status: int = 200
    parameters: tuple[str, ...] = ()
    body: Schema | None = None
    media_type: str = "text/csv"  # of an answer that is not JSON
    largest_body: int | None = None  # if the server's usual limit is too low

    @property
    def route(self) -> Route:
        return Route(self.path, self.endpoint, methods=[self.method], max_body_size=self.largest_body)


PARAMETERS = {
    "id": (str, "The run's id"),
    "since": (int, "Leave out the first so many answers, which an earlier call gave"),
    "q": (str, "A query, such as `verdict:broken { page }`"),
    "sort": (Order | Measure, "The order of the rows. Only pages can be sorted by a measure"),
    "offset": (int, "Leave out the first so many rows"),
    "limit": (int, f"At most so many rows: {api.USUAL_LIMIT} by default, up to {api.HIGHEST_LIMIT}"),
    "old": (str, "The id of the check to compare with; by default the site's previous one"),
    "in": (str, "The URL of a folder to unfold first"),
    "find": (str, "URLs that contain this text are taken out of their folders"),
    "site": (str, "The URL to start at"),
    "workers": (int, "Requests at a time"),
}
REQUIRED = ("id", "site", "workers")
LINKS: Schema = {"count": int, "group_count": int, "groups": list[Group], "links": list[LinkRecord]}
LINKS |= {"next_offset": int | None, "warnings": list[str]}
PAGES = {name: shape for name, shape in LINKS.items() if name != "links"} | {"pages": list[PageRecord]}
SAVED = {"queries": list[SavedQuery]}
TO_REMOVE = schema_of({"title": str, "rows": Subject}) | {"required": ["title"]}
TO_SAVE = schema_of({"title": str, "query": str, "rows": Subject}) | {"required": ["title", "query"]}
NODE = {"url": str, "kind": str, "folder": bool, "size": int, "broken": int, "query": str, "x": float, "y": float}
NODE |= {"readable": str, "spellings": str, "fault": str, "links_to": str}
GRAPH = {"urls": int, "found": int, "nodes": [NODE], "edges": list[list[int]]}
MAP = {"pages": [{"url": str, "links": [str], "assets": [str]}]}
CHANGES = {"old": str, "count": int, "changes": list[ChangeRecord], "next_offset": int | None, "warnings": list[str]}
ORDER = {"options": dict[str, Any], "headers": list[str], "list": str | None}
SITE = _options_schema(FOR_A_SITE, url=str | list[str])
LIST = _options_schema(FOR_A_LIST, text=str, file=str, name=str)
AGAIN = _options_schema({}, without_login=bool)
OPERATIONS = (
    Operation("GET", "/api/runs", api.list_runs, {"runs": list[RunStatus]}),
    Operation("POST", "/api/runs", api.start_check, status=202, body=SITE),
    Operation("POST", "/api/sites", api.start_site, status=202, body=schema_of({"name": str})),
    Operation("POST", "/api/lists", api.start_list, status=202, body=LIST, largest_body=LARGEST_LIST_BODY),
    Operation("POST", "/api/maps", api.start_map, status=202, body=SITE),
    Operation("POST", "/api/dives", api.start_dive, status=202, body=_options_schema(FOR_A_PAGE, url=str, fetch=bool)),
    Operation("GET", "/api/runs/{id}", api.follow, parameters=("since",)),
    Operation("POST", "/api/runs/{id}/cancel", api.cancel),
    Operation("POST", "/api/runs/{id}/refresh", api.refresh, status=202, body=AGAIN),
    Operation("POST", "/api/runs/{id}/resume", api.resume, status=202, body=AGAIN),
    Operation("POST", "/api/runs/{id}/fetch", api.fetch, status=202, body=AGAIN),
    Operation("GET", "/api/runs/{id}/options", api.run_options, ORDER),
    Operation("GET", "/api/runs/{id}/changes", api.changes, CHANGES, parameters=("old", "offset", "limit")),
    Operation("GET", "/api/runs/{id}/changes.csv", api.save_changes, str, parameters=("old",)),
    Operation("GET", "/api/runs/{id}/report.xlsx", api.save_workbook, str, media_type=XLSX),
    Operation("GET", "/api/runs/{id}/links", api.links, LINKS, parameters=("q", "sort", "offset", "limit")),
    Operation("GET", "/api/runs/{id}/pages", explorer_api.pages, PAGES, parameters=("q", "sort", "offset", "limit")),
    Operation("GET", "/api/runs/{id}/queries", explorer_api.saved_queries, SAVED),
    Operation("POST", "/api/runs/{id}/queries", explorer_api.save_query, SAVED, body=TO_SAVE),
    Operation("POST", "/api/runs/{id}/queries/remove", explorer_api.remove_query, SAVED, body=TO_REMOVE),
    Operation("GET", "/api/runs/{id}/links.csv", api.save_links, str),
    Operation("GET", "/api/runs/{id}/graph", api.site_graph, GRAPH, parameters=("in", "find")),
    Operation("GET", "/sitemap", api.sitemap, MAP, parameters=("site", "workers")),
)


def _reply(description: str, shape: Any, text_type: str) -> Schema:
    media_type = text_type if shape is str else api.JSON
    return {"description": description, "content": {media_type: {"schema": schema_of(shape)}}}


def _described(operation: Operation) -> Schema:
    names = (*["id"] * ("{id}" in operation.path), *operation.parameters)
    error = {"error": str} if operation.path.startswith("/api") else str
    outcome = "Done" if operation.status == 200 else "Begun"
    described = {
        "operationId": operation.endpoint.__name__,
        "summary": operation.endpoint.__doc__,
        "parameters": [
            {"name": name, "in": "path" if name == "id" else "query", "required": name in REQUIRED}
            | {"schema": schema_of(PARAMETERS[name][0]), "description": PARAMETERS[name][1]}
            for name in names
        ],
        "responses": {
            str(operation.status): _reply(outcome, operation.answer, operation.media_type),
            "default": _reply("What went wrong", error, "text/plain"),
        },
    }
    body = {"required": operation.body is not AGAIN, "content": {api.JSON: {"schema": operation.body}}}
    return described | ({"requestBody": body} if operation.body else {})


async def description(_: Request) -> Response:
    paths: dict[str, Schema] = {}
    for operation in OPERATIONS:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _described(operation)
    head = {"openapi": "3.1.0", "info": {"title": "linkdiver", "version": VERSION}}
    components = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
    return JSONResponse({**head, "paths": paths, "components": components, "security": [{}, {"token": []}]})
