"""pandas notes a frame's dtypes and index in the metadata of its Arrow table, and casts the columns back by that."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

_KEY = b"pandas"
_AS_IT_COMES = {"pandas_type": "object", "numpy_type": "object", "metadata": None}


def with_current_notes(metadata: dict[bytes, bytes], old: Any, fields: Sequence[Any]) -> dict[bytes, bytes]:
    """The metadata of a table with the schema `old`, for one that has `fields`."""
    old_types = {field.name: field.type for field in old}
    types = {field.name: field.type for field in fields}
    if _KEY not in metadata or types == old_types:
        return metadata
    try:
        notes = json.loads(metadata[_KEY])
        # A range of numbers is noted as an object, and has no column.
        notes["index_columns"] = [one for one in notes["index_columns"] if not isinstance(one, str) or one in types]
        columns = []
        for note in notes["columns"]:
            name = note.get("field_name", note["name"])
            if name in types and types[name] == old_types.get(name):
                columns.append(note)
            elif name in notes["index_columns"]:
                columns.append(note | _AS_IT_COMES)
        notes["columns"] = columns
        levels = notes.get("column_indexes", [])
        if types.keys() - old_types.keys() and [level["pandas_type"] for level in levels] != ["unicode"]:
            # The labels are no longer all numbers, say.
            notes["column_indexes"] = []
    except (LookupError, TypeError, ValueError):
        return {key: value for key, value in metadata.items() if key != _KEY}
    return metadata | {_KEY: json.dumps(notes).encode()}
