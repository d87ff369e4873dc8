from io import BytesIO
from typing import Literal, TypedDict, type_check_only

from typing_extensions import Unpack

from .save_for_auto import save_for_auto_inference

__all__ = ["save", "save_for_auto_inference"]

# Paddle's docstring also lists `protocol`, but `save` drops it.
@type_check_only
class _SaveOptions(TypedDict, total=False):
    use_binary_format: bool
    gather_to: int | list[int] | tuple[int, ...] | None
    state_type: Literal["params", "opt"]
    max_grouped_size: str | int

def save(state_dict: object, path: str | BytesIO, **configs: Unpack[_SaveOptions]) -> None: ...
