import ast
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_no_two_classes_share_a_name():
    packages = ("api", "client", "deploy", "services", "shared", "worker")
    modules = (
        ast.parse(path.read_bytes()) for package in packages for path in (ROOT / package).rglob("*.py")
    )
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
