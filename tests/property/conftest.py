import pytest

pytest.register_assert_rewrite("tests.property.checks", "tests.property.expectations")
