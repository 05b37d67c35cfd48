import hashlib
from pathlib import Path

import pytest

from classics.errors import UserError
from classics.weights import akamaster
from classics.weights.sources import open_source


@pytest.fixture(autouse=True)
def one_published_file(monkeypatch):
    """Publish a few bytes as resnet20, with no mirror, and let `load` return the path that it is given."""
    digest = hashlib.sha256(b"net").hexdigest()
    monkeypatch.setattr(akamaster, "PUBLISHED", {"resnet20": (3, digest)})
    monkeypatch.setattr(akamaster, "MIRRORS", ())
    monkeypatch.setattr(akamaster, "load", Path.resolve)
    Path("data/akamaster").mkdir(parents=True)
    return Path(f"data/akamaster/resnet20-{digest[:8]}.th").resolve()


def test_a_published_name_is_looked_for_in_the_data_folder_and_verified(one_published_file):
    with pytest.raises(UserError, match=f"Could not download {one_published_file.name}"):
        open_source("akamaster:resnet20")
    one_published_file.write_bytes(b"bad")
    with pytest.raises(UserError, match="damaged"):
        open_source("akamaster:resnet20")
    one_published_file.write_bytes(b"net")
    assert open_source("akamaster:resnet20") == one_published_file


def test_a_file_of_the_users_wins_over_a_published_name():
    Path("resnet20").touch()
    assert open_source("akamaster:resnet20") == Path("resnet20").resolve()
