import pytest

from tests.workspaces import Workspace


@pytest.fixture(autouse=True, scope="session")
def keep_out_of_the_users_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """The working directory: a project whose test allows 1200 ms for a delay of 1000 ms."""
    workspace = Workspace(tmp_path)
    monkeypatch.chdir(workspace.root)
    monkeypatch.setenv("XDG_CACHE_HOME", str(workspace.cache))
    monkeypatch.delenv("WAITFLOOR_NO_CACHE", raising=False)
    return workspace
