"""What a launch says: who is coming, from which course, in which role, and for what."""

from typing import Annotated, Any, Literal
from urllib.parse import parse_qs, urlsplit

from pydantic import AfterValidator, AliasPath, BaseModel, BeforeValidator, ConfigDict, Field
from pylti1p3.roles import TeacherRole, TeachingAssistantRole

from unknot.serving.access.people import Role
from unknot.serving.lti.addresses import web_address
from unknot.serving.lti.platforms import Identifier
from unknot.serving.refusals import ForbiddenError

_LTI = "https://purl.imsglobal.org/spec/lti/claim/"
_DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
_LEARNER = {"Learner", "http://purl.imsglobal.org/vocab/lis/v2/membership#Learner"}


def _as_detail(value: object) -> str:
    """A platform sends a variable that it does not know as it was typed, such as `$User.id`."""
    text = str(value).strip() if isinstance(value, str | int) else ""
    return text[:200] if text.isprintable() and not text.startswith("$") else ""


_Detail = Annotated[str, BeforeValidator(_as_detail)]


def _at(claim: str, key: str, **more: Any) -> Any:
    return Field(validation_alias=AliasPath(_LTI + claim, key), **more)


class DeepLinking(BaseModel):
    """The platform asks for a link to put in its course. It gets `data` back as it sent it."""

    deep_link_return_url: Annotated[str, AfterValidator(web_address)]
    data: Any = None


class Claims(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    iss: Identifier
    aud: Identifier | Annotated[list[Identifier], Field(min_length=1)]
    azp: str | None = None
    sub: Identifier
    nonce: Identifier
    iat: float
    exp: float
    message_type: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = Field(
        validation_alias=f"{_LTI}message_type"
    )
    deployment: Identifier = Field(validation_alias=f"{_LTI}deployment_id")
    target: Annotated[str, AfterValidator(web_address)] = Field(
        validation_alias=f"{_LTI}target_link_uri"
    )
    roles: list[str] = Field(validation_alias=f"{_LTI}roles")
    resource_link: dict[str, Any] = Field(default={}, validation_alias=f"{_LTI}resource_link")
    deep_linking: DeepLinking | None = Field(default=None, validation_alias=_DEEP_LINKING)
    context: Identifier = _at("context", "id")
    context_title: _Detail = _at("context", "title", default="")
    locale: _Detail = _at("launch_presentation", "locale", default="")
    custom_assignment: _Detail = _at("custom", "assignment", default="")
    custom_id: _Detail = _at("custom", "user_id", default="")
    moodle_login: _Detail = _at("ext", "user_username", default="")
    student_number: _Detail = _at("lis", "person_sourcedid", default="")
    preferred_username: _Detail = ""
    email: _Detail = ""
    name: _Detail = ""

    @property
    def client_id(self) -> str:
        return self.aud if isinstance(self.aud, str) else self.aud[0]

    @property
    def ids(self) -> tuple[str, ...]:
        """What a roster or an export may know them by. The first makes the best user name."""
        logins = self.moodle_login, self.preferred_username, self.email
        return tuple(dict.fromkeys(filter(None, (*logins, self.student_number, self.custom_id))))

    @property
    def assignment(self) -> str | None:
        in_address = parse_qs(urlsplit(self.target).query).get("assignment", [""])
        return self.custom_assignment or in_address[0] or None

    def role(self) -> Role:
        """Their role in the course counts, and none at the institution.

        Open edX calls a student who moderates a forum both a learner and a teaching assistant.
        """
        body = {f"{_LTI}roles": self.roles}
        learns = bool(_LEARNER.intersection(self.roles))
        if TeacherRole(body).check() or (TeachingAssistantRole(body).check() and not learns):
            return Role.INSTRUCTOR
        if learns:
            return Role.STUDENT
        raise ForbiddenError("only the course's students, instructors and assistants can come in")
