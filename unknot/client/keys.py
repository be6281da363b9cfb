"""The keys that `login` has saved. Each goes only to the server that it was saved for."""

import json
import os
import tempfile
from pathlib import Path

from .connection import ClientError, base_url

_VERSION = 1


def keys_file() -> Path:
    folder = os.environ.get("XDG_CONFIG_HOME") or os.environ.get("APPDATA")
    return Path(folder or Path.home() / ".config", "unknot", "servers.json")


def saved_keys() -> dict[str, str]:
    """By server, with the latest last."""
    try:
        stored = json.loads(keys_file().read_bytes())
        if stored["version"] != _VERSION:
            raise ValueError("another version wrote it")
        return {url: str(key) for url, key in stored["servers"].items()}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        message = f"cannot read {keys_file()} ({error}); delete it and log in again"
        raise ClientError(400, message) from error


def key_for(url: str) -> str | None:
    return os.environ.get("UNKNOT_KEY") or saved_keys().get(base_url(url))


def save_key(url: str, key: str) -> None:
    servers = saved_keys()
    servers.pop(base_url(url), None)
    servers[base_url(url)] = key
    path = keys_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Only its owner can read a temporary file.
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
            json.dump({"version": _VERSION, "servers": servers}, draft)
        Path(draft.name).replace(path)
    except OSError as error:
        raise ClientError(400, f"cannot write {path}: {error.strerror}") from error
