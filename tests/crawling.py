"""Asks a server every GET route of its OpenAPI document, in every format, so that no new one is missed."""

import itertools
import re
import time
from urllib.parse import quote

import httpx

_MOST_DOCUMENTS = 3


class Crawler:
    """It waits out errors with the `patient` codes, among which "unreachable" stands for no answer."""

    def __init__(self, url, key, patient=("refreshing", "changed_meanwhile"), seconds=300):
        headers = {"Authorization": f"Bearer {key}"}
        self._http = httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False)
        self._patient, self._seconds = patient, seconds
        paths = self._get("/v1/openapi.json", {}).json()["paths"]
        self.routes = {
            route: calls["get"].get("parameters", []) for route, calls in paths.items() if "get" in calls
        }

    def answers(self, values, skipped=()):
        """(route, response) for each. `values` lists what to try for a parameter of a path or a query.

        A path's other parameters take what the route above them lists. Downloads come last, since they wait
        for fresh results, and the others are to be seen while those are still stale.
        """
        for route in sorted(
            self.routes.keys() - skipped, key=lambda one: (one.endswith(("export", "archive")), one)
        ):
            for path in self._paths(route, values):
                for query in self._queries(route, values):
                    for response in self._pages(path, query):
                        yield route, response

    def _paths(self, route, values):
        if not (last := re.fullmatch(r"(.*)/\{(\w+)\}([^{]*)", route)):
            return [route]
        above, name, rest = last.groups()
        assert name in values or above in self.routes, f"Give values for {name} in {route}"
        return [
            f"{path}/{quote(value, safe='')}{rest}"
            for path in self._paths(above, values)
            for value in (values[name] if name in values else self._listed(path, name))
        ]

    def _listed(self, path, name):
        items = self._get(path, {}).json().get("items", [])
        return [item.get("id") or item["name"] for item in items][
            : _MOST_DOCUMENTS if name == "document" else None
        ]

    def _queries(self, route, values):
        choices = {}
        for parameter in self.routes[route]:
            if parameter.get("in") != "query":
                continue
            name, schema = parameter["name"], parameter["schema"]
            if parameter.get("required") or name in ("min_confidence", "min_count", "min_score"):
                assert name in values or "minimum" in schema, f"Give values for {name} in {route}"
                choices[name] = values.get(name) or [schema["minimum"]]
            elif name == "limit":
                choices[name] = [schema["maximum"]]
            elif "enum" in schema:
                choices[name] = schema["enum"]
            elif "boolean" in schema["type"] and name not in ("unfinished", "accepted", "defined"):
                choices[name] = [True]  # It shows more, unlike those.
        return [dict(zip(choices, chosen, strict=True)) for chosen in itertools.product(*choices.values())]

    def _pages(self, path, query):
        cursor = {}
        while True:
            yield (response := self._get(path, query | cursor))
            is_file = (
                "Content-Disposition" in response.headers or "json" not in response.headers["Content-Type"]
            )
            body = {} if is_file else response.json()
            if body.get("code") == "list_changed":
                cursor = {}
            elif body.get("next"):
                cursor = {"cursor": body["next"]}
            else:
                return

    def _get(self, path, query):
        deadline = time.monotonic() + self._seconds
        while True:
            try:
                response = self._http.get(path, params=query)
                if response.status_code < 500:
                    return response
                problem = response.text
                assert response.json().get("code") in self._patient, f"{response.url}: {problem}"
            except httpx.TransportError as error:
                assert "unreachable" in self._patient, f"{path}: {error!r}"
                problem = repr(error)
            assert time.monotonic() < deadline, f"{path}: {problem}"
            time.sleep(0.5)
