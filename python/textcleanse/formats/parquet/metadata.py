"""Other programs note the schema in a file's metadata, and trust that note. It must describe the output."""

from __future__ import annotations

import base64
import json
from typing import Any

from textcleanse.errors import CleanseError
from textcleanse.formats.parquet.reader import Reader, pa, readable
from textcleanse.formats.parquet.schema import Column
from textcleanse.libraries.arrow_types import is_list
from textcleanse.libraries.pandas_notes import with_current_notes

_ARROW = b"ARROW:schema"
_SPARK = b"org.apache.spark.sql.parquet.row.metadata"
# Notes that are only dropped. Their readers then go by the file's own schema.
_OTHER_SCHEMAS = (
    b"parquet.avro.",
    b"avro.",
    b"parquet.proto.",
    b"thrift.",
    b"iceberg.schema",
    b"pig.schema",
    b"huggingface",
)
_SPARK_TYPES = {"string": "string", "large_string": "string", "string_view": "string", "null": "void"}
_SPARK_TYPES |= {"int64": "long", "double": "double", "bool": "boolean"}


def output_metadata(reader: Reader, columns: list[Column]) -> list[tuple[str, str]]:
    pairs: dict[bytes, bytes] = dict(reader.metadata.metadata or {})
    if any(column.is_changed for column in columns) or [column.field.name for column in columns] != reader.schema.names:
        pairs = _current(pairs, reader, columns)
        if _ARROW in pairs:
            pairs[_ARROW] = _arrow_schema(pairs[_ARROW], reader, columns)
    try:
        return [(key.decode(), value.decode()) for key, value in pairs.items()]
    except UnicodeDecodeError:
        raise CleanseError("its metadata is not UTF-8, and cannot be kept") from None


def _current(pairs: dict[bytes, bytes], reader: Reader, columns: list[Column]) -> dict[bytes, bytes]:
    fields = [column.field for column in columns]
    if not pa.schema(fields).equals(reader.schema):
        pairs = {key: value for key, value in pairs.items() if not key.startswith(_OTHER_SCHEMAS) and key != b"r"}
    pairs = with_current_notes(pairs, reader.schema, fields)
    if _SPARK in pairs:
        try:
            note = _spark_type(pa.struct(fields), pa.struct(list(reader.schema)), json.loads(pairs[_SPARK]))
            pairs[_SPARK] = json.dumps(note, separators=(",", ":")).encode()
        except (LookupError, TypeError, ValueError):
            del pairs[_SPARK]
    return pairs


def _arrow_schema(stored: bytes, reader: Reader, columns: list[Column]) -> bytes:
    """An untouched column keeps its stored field, which may say more than pyarrow makes of it."""
    with readable():
        old = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(stored)))
    old = old if len(old) == len(reader.schema) else reader.schema
    fields = [
        column.field if column.is_changed else old.field(column.source).with_name(column.field.name)
        for column in columns
    ]
    return base64.b64encode(pa.schema(fields, _current(dict(old.metadata or {}), reader, columns) or None).serialize())


def _spark_type(new: Any, old: Any | None, noted: Any) -> Any:
    """Spark's JSON for the type `new`. `noted` is that for `old`, and holds what Parquet does not, such as a vector."""
    if old is not None and new == old:
        return noted
    if pa.types.is_struct(new):
        was_struct = old is not None and pa.types.is_struct(old)
        olds = {field.name: field.type for field in old} if old is not None and was_struct else {}
        notes = {field["name"]: field for field in noted["fields"]} if was_struct else {}
        return {"type": "struct", "fields": [_spark_field(field, olds.get(field.name), notes) for field in new]}
    if is_list(new):
        was_list = old is not None and is_list(old)
        item = (
            _spark_type(new.value_type, old.value_type, noted["elementType"]) if old is not None and was_list else None
        )
        return {
            "type": "array",
            "elementType": item or _spark_type(new.value_type, None, None),
            "containsNull": new.value_field.nullable,
        }
    return _SPARK_TYPES[str(new)]


def _spark_field(field: Any, old: Any | None, notes: dict[str, Any]) -> dict[str, Any]:
    noted = notes[field.name] if old is not None else {"name": field.name, "type": None, "metadata": {}}
    return {**noted, "type": _spark_type(field.type, old, noted["type"]), "nullable": field.nullable}
