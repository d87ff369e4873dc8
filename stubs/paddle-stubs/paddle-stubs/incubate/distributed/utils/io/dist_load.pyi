from io import BytesIO
from typing import Any, TypedDict, type_check_only

from typing_extensions import Required, Unpack

@type_check_only
class _FileOptions(TypedDict, total=False):
    model_filename: str | None
    params_filename: str | None
    return_numpy: bool

# With one process `place` raises ValueError; with several, `keep_name_table` is dropped.
@type_check_only
class _LoadOptions(_FileOptions, total=False):
    place: str
    keep_name_table: bool | None

@type_check_only
class _PlacedOptions(_FileOptions, total=False):
    place: Required[str | None]

def load(path: str | BytesIO, **configs: Unpack[_LoadOptions]) -> Any: ...
def load_with_place(path: str | BytesIO, **configs: Unpack[_PlacedOptions]) -> Any: ...
