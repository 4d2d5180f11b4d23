import socket

import pytest
from helpers import topical_sentences, train
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """Glyphs are drawn once for all the tests, and never into the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HANVEC_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    """Point downloads at a port of our own where nothing listens, and at a folder of our own."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        for variable in ("HANVEC_DATA_URL", "HF_ENDPOINT"):
            monkeypatch.setenv(variable, f"http://127.0.0.1:{reserved.getsockname()[1]}")
        monkeypatch.setenv("HANVEC_DATA", str(tmp_path / "named files"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_ETAG_TIMEOUT", raising=False)  # a huge one overflows httpcore2
        yield


@pytest.fixture(scope="session")
def topical():
    return train(topical_sentences(), sample=0, epochs=5, detect_names=False)


@pytest.fixture(scope="session")
def model(topical, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "中文 模型"
    topical.save(folder)
    return folder


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    from networks import tiny_bert

    return tiny_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def gpt(tmp_path_factory):
    from networks import tiny_gpt

    return tiny_gpt(tmp_path_factory.mktemp("gpt"))
