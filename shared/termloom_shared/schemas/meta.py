from typing import Any

import orjson
from marshmallow import ValidationError, fields

from termloom_shared import exact_json
from termloom_shared.plain import Json


class MetaFilter(fields.Dict):
    """A filter on documents' `meta`, in a body."""

    def __init__(self) -> None:
        super().__init__(load_default=dict, metadata={"description": 'As in {"year": {"gte": 2020}}.'})


class MetaFilterText(fields.Field[Json]):
    """The same in a query, as JSON."""

    def __init__(self) -> None:
        description = 'A filter on documents\' meta, as in {"year": {"gte": 2020}}.'
        super().__init__(load_default=dict, metadata={"type": "string", "description": description})

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Json:
        try:
            return exact_json.loads(value)
        except orjson.JSONDecodeError as error:
            raise ValidationError(f"Not valid JSON: {error}.") from error
