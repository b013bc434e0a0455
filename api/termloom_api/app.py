"""Puts the Flask app together."""

from importlib import import_module
from importlib.resources import files
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

import orjson
from flask import Flask, Response, send_from_directory
from flask.json.provider import JSONProvider

from termloom_api import routes, workbench
from termloom_api.access import authenticate
from termloom_api.blueprint import refuse_nul_in_url, refuse_unknown_parameters
from termloom_api.context import Context
from termloom_api.full_disk import guard_full_disk
from termloom_api.masking import await_masks
from termloom_api.monitoring import identify_request, record_request
from termloom_api.problems import ProblemApi
from termloom_shared import exact_json
from termloom_shared.backends import Backends

_SPECIFICATION = {
    "API_TITLE": "Termloom",
    "API_VERSION": "1",
    "OPENAPI_VERSION": "3.1.0",
    "OPENAPI_URL_PREFIX": "/v1",
    "OPENAPI_SWAGGER_UI_PATH": "/docs",
    "OPENAPI_SWAGGER_UI_URL": "/v1/docs/",
    "OPENAPI_SWAGGER_UI_CONFIG": {"validatorUrl": None},
    "API_SPEC_OPTIONS": {
        "security": [{"key": []}],
        "components": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    },
}


class _Orjson(JSONProvider):
    def dumps(self, obj: Any, **kwargs: Any) -> str:
        return exact_json.dumps(
            obj, default=str, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
        ).decode()

    def loads(self, s: str | bytes, **kwargs: Any) -> Any:
        return exact_json.loads(s)


def route_modules() -> list[ModuleType]:
    return [import_module(f"{routes.__name__}.{module.name}") for module in iter_modules(routes.__path__)]


def create_app(backends: Backends | None = None) -> Flask:
    backends = backends or Backends()
    app = Flask(__name__, static_folder=None)
    app.json = _Orjson(app)
    app.config.update(_SPECIFICATION, MAX_CONTENT_LENGTH=backends.settings.max_json_bytes)
    app.extensions["termloom"] = Context(backends)
    for step in (
        identify_request,
        authenticate,
        refuse_nul_in_url,
        refuse_unknown_parameters,
        guard_full_disk,
    ):
        app.before_request(step)
    app.before_request(await_masks)
    app.after_request(_add_headers)
    app.after_request(record_request)

    api = ProblemApi(app)
    for module in route_modules():
        api.register_blueprint(module.blueprint, url_prefix="/v1")
    app.add_url_rule("/v1/docs/<asset>", "api-docs.asset", _swagger_asset)
    app.register_blueprint(workbench.blueprint)
    return app


def _swagger_asset(asset: str) -> Response:
    return send_from_directory(str(files("flask_swagger_ui") / "dist"), asset)


def _add_headers(response: Response) -> Response:
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers.setdefault("Cache-Control", "no-store")
    return response
