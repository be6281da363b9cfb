import pytest
from pydantic import BaseModel, ValidationError

from unknot.core.errors import InputError
from unknot.core.files import decode, invalid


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


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Привет\n", "cp1251"), ("да\n", "cp1251"), ("你好\n", "gbk"), ("1 是\n", "gbk")],
)
def test_another_script_is_not_read_as_western_text(text, encoding):
    with pytest.raises(InputError, match=r"1\.out is not UTF-8.*save it as UTF-8"):
        decode(text.encode(encoding), "1.out")
    assert decode(text.encode(), "1.out") == decode(text.encode("utf-16"), "1.out") == text


@pytest.mark.parametrize("text", ["é", "José Müller", "Größe", "ação é “útil”", "à 20 °C: 5 €"])
def test_western_windows_text_is_read(text):
    assert decode(text.encode("cp1252"), "1.out") == text
