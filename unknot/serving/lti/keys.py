"""A platform's public keys: pasted by an administrator, or fetched from its address."""

import json
from functools import lru_cache
from typing import TypeGuard

import jwt
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from unknot.serving.refusals import NotSignedInError

_LEAST_BITS = 2048
_KEPT_SECONDS, _WAIT_SECONDS = 3600, 10
_UNKNOWN = "the launch is signed with a key that is not registered for this course system"
_NOT_KEYS = (jwt.PyJWTError, UnsupportedAlgorithm, ValueError, TypeError, KeyError, AttributeError)


def pasted_keys(text: str) -> dict[str | None, RSAPublicKey]:
    """By their ids. A key in PEM has none."""
    found: dict[str | None, object]
    try:
        if text.lstrip().startswith("{"):
            given = json.loads(text)
            found = {key.key_id: key.key for key in jwt.PyJWKSet(given.get("keys", [given])).keys}
        else:
            found = {None: load_pem_public_key(text.strip().encode())}
    except (*_NOT_KEYS, RecursionError):
        found = {}
    if not (keys := {key_id: key for key_id, key in found.items() if _is_strong(key)}):
        raise ValueError(
            f"give a key set in JSON, or a key in PEM, with a public RSA key of {_LEAST_BITS} bits "
            "or more"
        )
    return keys


def pasted_key(text: str, key_id: str | None) -> RSAPublicKey:
    keys = pasted_keys(text)
    if key := keys.get(key_id) or keys.get(None):
        return key
    raise NotSignedInError(_UNKNOWN)


def fetched_key(url: str, key_id: str | None) -> RSAPublicKey:
    try:
        key = _client(url).get_signing_key(key_id or "").key
    except (jwt.PyJWKClientConnectionError, OSError) as error:
        raise NotSignedInError(
            "this server cannot fetch the course system's keys; an administrator can paste them"
        ) from error
    except _NOT_KEYS as error:
        raise NotSignedInError(_UNKNOWN) from error
    if not _is_strong(key):
        raise NotSignedInError(_UNKNOWN)
    return key


def _is_strong(key: object) -> TypeGuard[RSAPublicKey]:
    return isinstance(key, RSAPublicKey) and key.key_size >= _LEAST_BITS


@lru_cache(maxsize=64)
def _client(url: str) -> jwt.PyJWKClient:
    """It fetches again when it meets a new key id, so a platform can change its keys."""
    return jwt.PyJWKClient(url, lifespan=_KEPT_SECONDS, timeout=_WAIT_SECONDS)
