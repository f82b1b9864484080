"""Data frames in and out, by Arrow's C stream. pandas and pyarrow are imported only when a table is used."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from evenhand._errors import InputError
from evenhand._keywords import is_list

if TYPE_CHECKING:
    import pandas
    import pyarrow


class _Stream:
    def __init__(self, capsule: object) -> None:
        self.capsule = capsule

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.capsule


def frame_of(capsule: object) -> pandas.DataFrame:
    """The table in a stream from the core."""
    import pyarrow as pa

    table = pa.RecordBatchReader.from_stream(_Stream(capsule)).read_all()
    frame = table.to_pandas()
    for field in table.schema:
        if pa.types.is_large_binary(field.type):
            frame[field.name] = frame[field.name].map(json.loads, na_action="ignore")
    return frame


def is_pandas(data: object) -> bool:
    return any(kind.__module__.partition(".")[0] == "pandas" for kind in type(data).__mro__)


def _plain(value: Any) -> Any:
    """As JSON has it."""
    import pandas as pd

    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if is_list(value):
        return [_plain(each) for each in value]
    if pd.isna(value) or (isinstance(value, float) and math.isinf(value)):
        return None
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if pd.api.types.is_bool(value) or pd.api.types.is_integer(value) or pd.api.types.is_float(value):
        return value.item() if hasattr(value, "item") else value
    return value if isinstance(value, str) else str(value)


def _readable_type(kind: pyarrow.DataType) -> pyarrow.DataType:
    """The nearest of the few types that the core reads."""
    import pyarrow as pa

    if pa.types.is_dictionary(kind):
        return _readable_type(kind.value_type)
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _readable_type(field.type)) for field in kind])
    if hasattr(kind, "value_type"):
        return pa.large_list(_readable_type(kind.value_type))
    if pa.types.is_integer(kind):
        return pa.int64()
    if pa.types.is_floating(kind):
        return pa.float64()
    return kind if pa.types.is_null(kind) or pa.types.is_boolean(kind) else pa.large_string()


def _has_dicts(cell: object) -> bool:
    return isinstance(cell, Mapping) or (isinstance(cell, list | tuple) and bool(cell) and _has_dicts(cell[0]))


def _readable_column(values: Any) -> pyarrow.Array | pyarrow.ChunkedArray:
    import pyarrow as pa

    is_arrow = isinstance(values, pa.ChunkedArray)
    is_of_objects = isinstance(values, list) or (not is_arrow and values.dtype == "O")
    # As one Arrow type, every dict would gain the keys of the others.
    if not (is_of_objects and any(map(_has_dicts, values))):
        try:
            column = values if is_arrow else pa.array(values, from_pandas=True)
            if pa.types.is_float32(column.type):
                # So that 0.1 stays 0.1, as it would in a file.
                column = column.cast(pa.string()).cast(pa.float64())
            return column.cast(_readable_type(column.type))
        except (pa.ArrowException, OverflowError, UnicodeError, TypeError, ValueError):
            pass
    cells = values.to_pylist() if is_arrow else values
    return pa.array([json.dumps(_plain(cell)).encode() for cell in cells], pa.large_binary())


def index_columns(frame: pandas.DataFrame) -> list[str]:
    """An index counts as a column if it has a name of its own, as after `set_index("id")`."""
    return [name for name in frame.index.names if name is not None and name not in frame.columns]


def _columns_of(data: Any, only_column: str) -> list[tuple[str, Any]]:
    import pyarrow as pa

    if is_pandas(data) and hasattr(data, "columns"):
        if data.columns.nlevels > 1:
            raise InputError("the data frame's columns have several levels. Give each column one name.")
        named = [(name, data.index.get_level_values(name)) for name in index_columns(data)]
        return named + list(data.items())
    if hasattr(data, "__arrow_c_stream__") and not is_pandas(data):
        if hasattr(data, "dtype") or hasattr(data, "chunks"):
            return [(only_column, pa.chunked_array(data))]
        table = pa.RecordBatchReader.from_stream(data).read_all()
        return list(zip(table.column_names, table.columns, strict=True))
    if isinstance(data, Mapping) and all(map(is_list, data.values())):
        return [(name, list(values)) for name, values in data.items()]
    if not isinstance(data, Iterable) or not is_list(data):
        raise TypeError(
            f"expected a data frame, a list of rows, a dict of columns or a path, not {type(data).__name__}"
        )
    rows = list(data)
    if rows and all(isinstance(row, Mapping) for row in rows):
        names = dict.fromkeys(name for row in rows for name in row)
        return [(name, [row.get(name) for row in rows]) for name in names]
    if rows and all(map(is_list, rows)):
        return [("messages" if any(map(_has_dicts, rows)) else "embedding", rows)]
    return [(only_column, rows)]


def stream_of(data: object, only_column: str) -> object:
    """A stream for the core. A plain list of texts becomes the one column `only_column`."""
    import pyarrow as pa

    columns = _columns_of(data, only_column)
    if len(lengths := {len(values) for _, values in columns}) > 1:
        raise InputError(f"the columns differ in length, from {min(lengths)} to {max(lengths)} rows")
    arrays = [_readable_column(values) for _, values in columns]
    return pa.Table.from_arrays(arrays, names=[str(name) for name, _ in columns]).__arrow_c_stream__()


def like_input(rows: pandas.DataFrame, given: Any) -> pandas.DataFrame:
    """The rows that a call added columns to, with the index and the types of the data frame that it was given."""
    if not is_pandas(given):
        return rows
    if not hasattr(given, "columns"):
        return rows.set_axis(given.index)
    first = len(index_columns(given))
    last = first + len(given.columns)
    frame = given.copy()
    # A column gives way, as input_NAME, to a new one of its name.
    names = zip(given.columns, rows.columns[first:last], strict=True)
    frame.columns = [own if str(own) == name else name for own, name in names]
    for name in rows.columns[last:]:
        frame[name] = rows[name].array
    return frame
