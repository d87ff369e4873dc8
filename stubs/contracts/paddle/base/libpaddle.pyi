# What we rely on in Paddle 3.3.1's native module.

from typing import Any

from paddle.pir import Program

def __getattr__(name: str) -> Any: ...
def serialize_pir_program(
    program: Program,
    file_path: str,
    overwrite: bool = True,
    readable: bool = False,
    trainable: bool = True,
    pir_version: int = -1,
) -> None: ...
def deserialize_pir_program(file_path: str, program: Program, pir_version: int = -1) -> bool: ...
