import pytest

from unknot.core.cache import Cache
from unknot.core.errors import InputError
from unknot.core.settings import load_settings


def test_flags_beat_the_environment_beats_the_file_beats_the_profile(tmp_path, monkeypatch):
    (file := tmp_path / "u.toml").write_bytes(b"\xef\xbb\xbf[refactor]\r\nn=2\r\nseed=2\r\nshots=2")
    monkeypatch.setenv("UNKNOT_REFACTOR__N", "3")
    monkeypatch.setenv("UNKNOT_REFACTOR__SEED", "3")
    monkeypatch.setenv("UNKNOT_REFACTOR__SOURCES", "Rules")
    settings = load_settings("gpu", file, refactor={"n": 4, "seed": None})
    chosen = settings.refactor
    assert (chosen.n, chosen.seed, chosen.shots, chosen.sources) == (4, 3, 2, {"rules"})
    assert settings.engine.vllm.launch


@pytest.mark.parametrize("text", ["speed = 1", "[engine]\nspeed = 1", "[speed]\nn = 1"])
def test_an_unknown_key_in_a_file_is_an_error(tmp_path, text):
    (file := tmp_path / "u.toml").write_text(text)
    with pytest.raises(InputError, match="speed: unknown key"):
        load_settings(config=file)


@pytest.mark.parametrize("name", ["UNKNOT_SPEED", "UNKNOT_ENGINE__SPEED"])
def test_an_unknown_variable_is_an_error(monkeypatch, name):
    monkeypatch.setenv(name, "1")
    with pytest.raises(InputError, match=r"(?i)speed: unknown key"):
        load_settings()


def test_the_cache_keeps_to_its_size(tmp_path):
    cache = Cache(tmp_path, size=1)
    for key in range(300):
        cache.put(str(key), "x" * 20_000)
    assert (cache.get("0"), len(cache.get("299"))) == (None, 20_000)
    assert cache._store.volume() < 1.5 * 2**20


def test_settings_can_be_the_key_of_a_cache():
    given = {"sandbox": {"pythons": {"numpy": "/usr/bin/python3"}}}
    assert len({load_settings(**given), load_settings(**given), load_settings()}) == 2
