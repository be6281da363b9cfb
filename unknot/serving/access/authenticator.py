"""Tells from a request who is calling."""

import re
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from starlette.requests import Request

from unknot.core.settings import ServerSettings
from unknot.serving.access.accounts import Accounts
from unknot.serving.access.people import LOCAL, Caller, Via, user_name
from unknot.serving.access.rates import Rates
from unknot.serving.refusals import ForbiddenError, NotSignedInError

COOKIE = "unknot_session"
_READ_COST = 1 / 20
_DECISION = re.compile(r"/v1/courses/[^/]+/assignments/[^/]+/review")


class Authenticator:
    def __init__(self, settings: ServerSettings, accounts: Accounts) -> None:
        self._settings, self._accounts = settings, accounts
        self._rates = Rates(settings.rate_limit)
        self._locked = bool(settings.proxies)

    def is_locked(self) -> bool:
        """The first key locks a running server."""
        self._locked = self._locked or self._accounts.ever_had_a_key()
        return self._locked

    def admit(self, request: Request, key: str | None) -> Caller:
        self.check_site(request)
        if key is None and not self.is_locked():
            if not _is_loopback(_host_name(request.headers.get("host", ""))):
                raise ForbiddenError("a server with no keys answers only as localhost")
            return Caller(LOCAL, Via.OPEN, administrator=True)
        caller = self._identify(request, key)
        # Somebody who reviews by keyboard decides more than once a second.
        is_light = request.method == "GET" or _DECISION.fullmatch(request.scope["path"])
        cost = _READ_COST if is_light else 1
        self._rates.spend(caller.key or f"user {caller.user}", cost)
        return caller

    def check_site(self, request: Request) -> None:
        """Another site's page must not use a browser's cookie, its sign-on or its loopback."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        names = {name.lower() for name in self._settings.names}
        if (
            names
            and _host_name(host) not in map(_host_name, names)
            and not _is_loopback(_host_name(host))
        ):
            raise ForbiddenError("this host name is not in server.names")
        site = (origin or "").partition("://")[2].lower()
        # A proxy may put its own Host in place of the browser's.
        if origin is not None and site != host.lower() and site not in names:
            raise ForbiddenError("pages of other sites may not call this server")

    def _identify(self, request: Request, key: str | None) -> Caller:
        if key is not None:
            if caller := self._accounts.by_key(key) or self._accounts.by_launch(key):
                return caller
            raise NotSignedInError("this key is unknown, or has been revoked")
        if user := self._signed_on(request):
            return self._accounts.by_sign_on(user)
        if (token := request.cookies.get(COOKIE)) and (caller := self._accounts.by_session(token)):
            return caller
        raise NotSignedInError("this server needs a key, as in `Authorization: Bearer KEY`")

    def _signed_on(self, request: Request) -> str | None:
        given = request.headers.getlist(self._settings.user_header)
        peer = _address(request.client.host if request.client else "")
        if not (any(given) and peer and any(peer in proxy for proxy in self._settings.proxies)):
            return None
        try:
            (header,) = given  # with two, one is the browser's own
            user = user_name(header.encode("latin-1").decode())
        except ValueError:
            user = LOCAL
        if user == LOCAL:
            raise NotSignedInError(f"{self._settings.user_header} must hold one user's name")
        return user


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"
