import pytest
from pydantic import BaseModel, ValidationError

from unknot.core.files import invalid


class Limits(BaseModel):
    seconds: int


@pytest.mark.parametrize(
    ("text", "message"),
    [("[]", "a.json: Input should be an object"), ("{}", "a.json: seconds: Field required")],
)
def test_an_error_names_the_key_only_if_there_is_one(text, message):
    with pytest.raises(ValidationError) as caught:
        Limits.model_validate_json(text)
    assert str(invalid("a.json", caught.value)) == message
