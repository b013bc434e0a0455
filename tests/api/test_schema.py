"""Schemathesis: no request makes a 500, an answer outside the OpenAPI document, or a job that breaks down."""

import os
from contextlib import suppress

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode
from schemathesis.specs.openapi import checks

import termloom
from tests.api.tenants import NAME, furnish, new_tenant
from tests.sample import write_reports

EXAMPLES = int(os.environ.get("TERMLOOM_TEST_EXAMPLES", "4"))
CHECKS = (
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
)
# These change or analyse documents. They get a corpus whose analyzer needs no model, whatever it finds there.
BULK = ("documents", "deletions", "splits", "builds", "trainings", "preprocessings", "archive", "{corpus}")
_JOB_SECONDS = 15


@pytest.fixture(scope="module")
def tenant(client, reports_file, tmp_path_factory):
    tenant = new_tenant(client)
    furnish(tenant.client, "built", reports_file)
    few = write_reports(tmp_path_factory.mktemp("bulk") / "few.jsonl", 5)
    tenant.client.corpora.create("bulk", [few], language="en", analyzer="plain")
    yield tenant
    client.workspaces.delete(tenant.workspace, confirm=tenant.workspace)


@pytest.mark.slow
def test_every_operation_keeps_to_its_schema(server, http, tenant, subtests):
    schema = schemathesis.openapi.from_dict(http.get("/openapi.json").json())
    schema.config.generation.update(with_security_parameters=False)  # test_access leaves the key out.
    for operation in (found.ok() for found in schema.get_all_operations()):
        with subtests.test(operation.label):
            fuzz(operation, server, tenant)


def fuzz(operation, server, tenant):
    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    def attempt(case):
        aim(case)
        response = case.call(server.url, headers={"Authorization": f"Bearer {tenant.key['secret']}"})
        case.validate_response(response, checks=CHECKS)
        if response.status_code == 202:
            job = tenant.client.jobs.get(response.json()["id"])
            with suppress(termloom.JobFailed, termloom.JobTimeout):
                job.wait(_JOB_SECONDS)
            assert (job.cancel().error or {}).get("status") != 500, (job.error, case.query, case.body)

    for mode in GenerationMode:
        with suppress(schemathesis.core.control.SkipTest, Unsatisfiable):  # Some operations take no input.
            given(operation.as_strategy(generation_mode=mode))(attempt)()


def aim(case):
    """At things that exist, or little would get past the first lookup. Only DELETE keeps a made-up name."""
    kept = case.path.rpartition("/")[2].strip("{}") if case.method == "DELETE" else None
    bulk = case.method != "GET" and case.path.removesuffix("/{document}").endswith(BULK)
    existing = {"corpus": "bulk" if bulk else "built", "name": NAME}
    case.path_parameters.update(
        {name: value for name, value in existing.items() if name in case.path_parameters and name != kept}
    )
    if isinstance(case.query, dict):
        case.query.pop("wait", None)
    if case.path.endswith("/rename") and isinstance(case.body, dict):
        case.body["name"] = NAME  # Later operations need it under that name.
    if case.path == "/v1/corpora/{corpus}" and isinstance(case.body, dict):
        case.body.pop("analyzer", None)
