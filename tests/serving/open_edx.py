"""A course system on loopback. Open edX's own code makes, signs and checks every LTI message."""

import html
import json
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from django.conf import settings
from jwcrypto.jwk import JWK

if not settings.configured:
    settings.configure(PLATFORM_NAME="Open edX")

from lti_consumer.data import Lti1p3LaunchData
from lti_consumer.lti_1p3.consumer import LtiAdvantageConsumer
from lti_consumer.utils import get_data_from_cache

CONTEXT = "course-v1:Uni+CS1+2027"


@cache
def private_key(name):
    return JWK.generate(kty="RSA", size=2048).export_to_pem(True, None).decode()


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


class OpenEdx:
    """It is `localhost` and the tool is `127.0.0.1`, which to a browser are different sites."""

    def __init__(self, url, tool):
        self.url, self.links, self.last_launch = url, [], None
        self.consumer = LtiAdvantageConsumer(
            iss=url,
            lti_oidc_url=f"{tool}/lti/login",
            lti_launch_url=(launch := f"{tool}/lti/launch"),
            client_id="unknot-client",
            deployment_id="1",
            rsa_key=private_key("platform"),
            rsa_key_id="key-1",
            redirect_uris=[launch],
            tool_keyset_url=f"{tool}/lti/keys",
        )
        self.consumer.enable_deep_linking(launch, f"{url}/links")

    def registration(self, **changes):
        return {
            "issuer": self.url,
            "client_id": "unknot-client",
            "deployments": ["1"],
            "auth_url": f"{self.url}/auth",
            "keys": json.dumps(self.consumer.get_public_keyset()),
        } | changes

    def login_url(self, user, role="student", context=CONTEXT, choose="", **custom):
        launch = Lti1p3LaunchData(
            user_id=f"id-of-{user}",
            user_role=role,
            config_id="1",
            resource_link_id="block-1",
            preferred_username=user,
            context_id=context,
            message_type="LtiDeepLinkingRequest" if choose else "LtiResourceLinkRequest",
            custom_parameters=custom,
        )
        return self.consumer.prepare_preflight_url(launch)

    def launch(self, asked):
        """The form that answers the tool's authentication request."""
        data, consumer = get_data_from_cache(asked["lti_message_hint"]), self.consumer
        consumer.set_user_data(data.user_id, data.user_role, None, None, data.preferred_username)
        consumer.set_resource_link_claim(data.resource_link_id)
        consumer.set_context_claim(data.context_id, context_title="Programming <b>1</b>")
        consumer.set_custom_parameters(data.custom_parameters)
        self.last_launch = consumer.generate_launch_request(asked)
        return self.last_launch

    def page(self, path, given):
        if path == "/keys":
            return json.dumps(self.consumer.get_public_keyset())
        if path == "/links":
            self.links += self.consumer.check_and_decode_deep_linking_token(given["JWT"])
            return "<p>The link is saved."
        if path == "/course":
            source = html.escape(given.get("frame") or self.login_url(**given))
            return f'<iframe src="{source}" width="1100" height="700"></iframe>'
        if path in ("/auth", "/again"):
            form = self.launch(given) if path == "/auth" else self.last_launch
            fields = "".join(f'<input name="{k}" value="{v}">' for k, v in form.items())
            submit = "<script>document.forms[0].submit()</script>"
            return (
                f'<form method="post" action="{self.consumer.launch_url}">{fields}</form>{submit}'
            )
        return ""


@contextmanager
def open_edx(tool):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            form = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
            given = query_of(self.path) | dict(parse_qsl(form))
            text = platform.page(urlsplit(self.path).path, given)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(text.encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        platform = OpenEdx(f"http://localhost:{server.server_port}", tool)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield platform
        finally:
            server.shutdown()
