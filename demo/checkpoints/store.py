"""Saving and loading a model's state."""

import gzip
import json

from checkpoints.timing import timed


@timed
def save(state, path, **configs):
    """Write a checkpoint.

    Args:
        state (dict[str, float]): The values to keep, by name.
        path (str): Where to write them.
        **configs: Further options.
            compression (str): Either "none" or "gzip". Default: "none".
            keep (list|tuple of str, optional): The names to keep. Default: all.

    Examples:
        >>> save({"bias": 0.5}, "model.ckpt", compression="gzip")
        >>> save({"bias": 0.5}, "model.ckpt", compress=True)
    """
    compression = configs.get("compression", "none")
    keep = configs.get("keep")
    if keep is not None:
        state = {name: value for name, value in state.items() if name in keep}
    data = _encode(state, configs.get("indent", 2))
    with open(path, "wb") as file:
        file.write(gzip.compress(data) if compression == "gzip" else data)


def load(path, raw=False):
    """Read a checkpoint.

    Args:
        path (str): The file that ``save`` wrote.
        raw (bool): Whether to return its bytes, and not its text.
    """
    with open(path, "rb") as file:
        data = file.read()
    if raw:
        return data
    return (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode()


class History:
    """The checkpoints of one training run."""

    def __init__(self):
        self.latest = None

    def add(self, state, path):
        save(state, path)
        self.latest = path


def _encode(state, indent):
    return json.dumps(state, indent=indent).encode()
