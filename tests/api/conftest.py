import pytest

from tests.api.tenants import furnish, new_tenant


@pytest.fixture(scope="session")
def owner(client):
    return new_tenant(client)


@pytest.fixture(scope="session")
def furnished(owner, reports_file):
    """In the owner's workspace. Tests leave it as it is."""
    return furnish(owner.client, "furnished", reports_file)
