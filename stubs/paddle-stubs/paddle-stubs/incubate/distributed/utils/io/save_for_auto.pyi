from collections.abc import Mapping
from typing import Any, Protocol, type_check_only

__all__ = ["save_for_auto_inference"]

# Any `paddle.nn.Layer` fits. Naming that class would make the parameter `Any` under mypy.
@type_check_only
class _Model(Protocol):
    def state_dict(self) -> Mapping[Any, Any]: ...

def save_for_auto_inference(path_prefix: str, dist_model: _Model, cvt2cpu: bool = False) -> None: ...
