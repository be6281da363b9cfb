"""The standard's three messages, on pylti1p3next: login, launch and deep link.

A frame may get no cookies, so a login keeps nothing on the server and sets none. It gives the
browser a secret, the proof, and sends its hash as the nonce. A launch is taken only with its proof,
and so only from the browser that began it.
"""

import hashlib
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, urlsplit

import jwt
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from jwcrypto.jwk import JWK
from pydantic import ValidationError
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.exception import LtiException, OIDCException
from pylti1p3.message_launch import MessageLaunch
from pylti1p3.oidc_login import OIDCLogin
from pylti1p3.registration import Registration
from pylti1p3.request import Request
from pylti1p3.tool_config.dict import ToolConfDict

from unknot.core.errors import InputError
from unknot.core.files import problems
from unknot.serving.lti.claims import Claims, DeepLinking
from unknot.serving.lti.keys import fetched_key, pasted_key
from unknot.serving.lti.platforms import Platform, Platforms
from unknot.serving.refusals import NotSignedInError

LAUNCH_SECONDS = 600
"""How old a launch may be, whatever its own expiry says."""
_CLOCK_SECONDS = 60  # by which a platform's clock may be ahead
_REFUSED = "the launch is refused"


@dataclass(frozen=True)
class Login:
    url: str
    """Where the browser goes on to, at the platform."""
    state: str
    proof: str


@dataclass(frozen=True)
class Launch:
    """Its signature, its age and its deployment have been checked."""

    name: str
    platform: Platform
    claims: Claims


def begin_login(parameters: Mapping[str, str], platforms: Platforms) -> Login:
    _, platform = platforms.find(parameters.get("iss", ""), parameters.get("client_id"))
    target = parameters.get("target_link_uri", "").partition("?")[0]
    if not target.endswith("/lti/launch"):
        raise InputError("the link must point to this server's launch address, /lti/launch")
    proof = secrets.token_urlsafe(32)
    try:
        url = _Login(parameters, platform, proof).address(target)  # type: ignore[abstract]
    except OIDCException as error:
        raise InputError(f"the login is refused: {error}") from error
    return Login(url, parse_qs(urlsplit(url).query)["state"][-1], proof)


def check_launch(id_token: str, state: str, proof: str, platforms: Platforms) -> Launch:
    claims = _read(id_token)
    name, platform = platforms.find(claims.iss, claims.client_id)
    try:
        _Launch({"id_token": id_token, "state": state}, platform, proof).validate()
    except (LtiException, jwt.PyJWTError) as error:
        raise NotSignedInError(f"{_REFUSED}: {error}") from error
    if claims.azp not in (None, platform.client_id):
        raise NotSignedInError(f"{_REFUSED}: it was made for another tool")
    if not -_CLOCK_SECONDS < time.time() - claims.iat < LAUNCH_SECONDS:
        raise NotSignedInError(f"{_REFUSED}: it has expired, or a server's clock is wrong")
    return Launch(name, platform, claims)


def deep_link(
    platform: Platform, deployment: str, asked: DeepLinking, link: DeepLinkResource, key: JWK
) -> str:
    """The signed answer that puts `link` in the platform's course."""
    registration = Registration().set_issuer(platform.issuer).set_client_id(platform.client_id)
    registration.set_tool_private_key(key.export_to_pem(True, None).decode())
    registration.set_tool_public_key(key.export_to_pem().decode())
    answer = DeepLink(registration, deployment, {"data": asked.data})
    message = answer.get_message_jwt([link])
    # Some platforms take a list with one audience for another audience.
    sent = {name: value for name, value in message.items() if value is not None}
    return str(answer.encode_jwt(sent | {"aud": platform.issuer}))


def _read(id_token: str) -> Claims:
    """Nothing in it is trusted yet. It says which platform's key to check it with."""
    try:
        return Claims.model_validate(jwt.decode(id_token, options={"verify_signature": False}))
    except jwt.PyJWTError as error:
        raise NotSignedInError(f"{_REFUSED}: it is not a signed token") from error
    except ValidationError as error:
        raise NotSignedInError(f"{_REFUSED}: {problems(error.errors())}") from error


def _nonce(proof: str) -> str:
    return hashlib.sha256(proof.encode()).hexdigest()


def _configuration(platform: Platform) -> ToolConfDict:
    """The library wants an address for services, which Unknot never calls."""
    entry = {
        "client_id": platform.client_id,
        "auth_login_url": platform.auth_url,
        "auth_token_url": "",
        "deployment_ids": list(platform.deployments),
    }
    return ToolConfDict({platform.issuer: entry})  # type: ignore[dict-item]


class _Parameters(Request):
    def __init__(self, parameters: Mapping[str, str]) -> None:
        self._parameters = parameters

    def get_param(self, key: str) -> str:
        return self._parameters.get(key, "")

    def is_secure(self) -> bool:
        return True


class _Browser:
    """Stands for the library's session and cookies. The browser's proof does the work of both."""

    def __init__(self, proof: str) -> None:
        self.nonce = _nonce(proof)

    def check_nonce(self, nonce: str) -> bool:
        return secrets.compare_digest(nonce.encode(), self.nonce.encode())

    def check_state_is_valid(self, *_: object) -> bool:
        """The browser found its proof under this state, and `check_nonce` tests that proof."""
        return True

    def _keep_nothing(self, *_: object) -> None: ...

    set_cookie = save_nonce = save_launch_data = set_state_valid = _keep_nothing


class _Login(OIDCLogin[Any, Any, Any, Any, str]):
    def __init__(self, parameters: Mapping[str, str], platform: Platform, proof: str) -> None:
        browser, request = _Browser(proof), _Parameters(parameters)
        super().__init__(
            request, _configuration(platform), session_service=browser, cookie_service=browser
        )

    def address(self, launch_url: str) -> str:
        """The page's script goes there, so none of the library's redirects is needed."""
        return self._prepare_redirect_url(launch_url)

    def _generate_nonce(self) -> str:
        return str(self._session_service.nonce)


class _Launch(MessageLaunch[Any, Any, Any, Any]):
    def __init__(self, parameters: Mapping[str, str], platform: Platform, proof: str) -> None:
        browser, request = _Browser(proof), _Parameters(parameters)
        super().__init__(
            request, _configuration(platform), session_service=browser, cookie_service=browser
        )
        self._platform = platform
        # The library compares the audience itself, and would allow no clock to be ahead.
        self.set_jwt_verify_options({"verify_aud": False, "verify_iat": False})

    def _get_request_param(self, key: str) -> str:
        return str(self._request.get_param(key))

    def get_public_key(self) -> tuple[str, str]:
        """The library's own cannot take a key in PEM, and waits for ever for a key set."""
        platform, key_id = self._platform, self._jwt["header"].get("kid")
        if platform.keys_url:
            key = fetched_key(platform.keys_url, key_id)
        else:
            key = pasted_key(platform.keys or "", key_id)
        return key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode(), "RS256"
