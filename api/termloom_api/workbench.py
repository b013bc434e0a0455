"""Serves the workbench: one page, at the address of each of its views, and the files that it loads."""

from flask import Blueprint, Response, send_from_directory

from termloom_api.access import needs

# Trusted types make the browser refuse any string that would be parsed as markup.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)

blueprint = Blueprint("workbench", __name__)


@blueprint.get("/")
@blueprint.get("/corpora/<path:view>")
@needs(None)
def page(view: str = "") -> Response:
    return asset("index.html")


@blueprint.get("/static/<path:name>")
@needs(None)
def asset(name: str) -> Response:
    response = send_from_directory("static", name)
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["Referrer-Policy"] = "no-referrer"
    return response
