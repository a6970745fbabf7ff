import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has its own data folder, with the kind of name that breaks native libraries."""
    folder = tmp_path / "Zoë 小猫"
    folder.mkdir()
    monkeypatch.setenv("VTUBER_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def embedder():
    from vtuber.engines.catalogue import embedding_model
    from vtuber.engines.embedder import OnnxEmbedder

    return OnnxEmbedder(embedding_model("all-minilm-l6-v2"))
