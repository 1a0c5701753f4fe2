import pytest
from fakes import stored_bytes

from cortexdb import InputError, Namespace, NotFoundError, Workspace


@pytest.fixture
def shop(cortex):
    cortex.remember_many(
        {"text": "The queue", "namespace": name} for name in ("web", "api", "private")
    )
    cortex.workspaces.create("shop", "The whole shop")
    cortex.workspaces.add("shop", "web", role="primary")
    cortex.workspaces.add("shop", "api", role="dependency")
    return cortex


def searched(cortex):
    return [hit.namespace for hit in cortex.recall("queue", workspace="shop", strengthen=False)]


def test_a_workspace_searches_its_members_with_the_primary_first(shop):
    assert shop.workspaces.list() == [
        Workspace("shop", "The whole shop", {"api": "dependency", "web": "primary"})
    ]
    assert searched(shop) == ["web", "api"]
    shop.workspaces.add("shop", "web", role="shared")
    assert searched(shop) == ["api", "web"]
    shop.workspaces.remove("shop", "api")
    assert searched(shop) == ["web"]
    shop.workspaces.delete("shop")
    with pytest.raises(NotFoundError):
        searched(shop)
    assert shop.stats().memories == 3


def test_a_renamed_namespace_keeps_everything(shop):
    shop.namespaces.describe("web", "The front end")
    assert shop.namespaces.rename("web", "site") == Namespace("site", "The front end", 1, ())
    assert searched(shop) == ["site", "api"]
    with pytest.raises(InputError, match="already"):
        shop.namespaces.rename("site", "api")


def test_a_purged_namespace_leaves_no_byte(shop, path):
    shop.protect(shop.remember("Quixote uses Redis.", namespace="private").id, namespace="*")
    shop.graph.add("Xanadu", namespace="private")
    with pytest.raises(InputError, match="protected"):
        shop.namespaces.purge("private")
    assert shop.namespaces.purge("private", force=True) == 2
    assert [each.name for each in shop.namespaces.list()] == ["api", "web"]
    assert not any(trace in stored_bytes(path) for trace in (b"uixot", b"anadu", b"private"))
    assert shop.check().ok
