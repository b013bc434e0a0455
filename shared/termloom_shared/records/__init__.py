"""The database's tables, a module for each subject."""

from importlib import import_module
from pkgutil import iter_modules

# Foreign keys, migrations and cleanup need every table, whichever one a caller imports.
for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
