"""Works out which photos some weights were trained on, so that they are not tested on those."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from classics import records
from classics.data.folder import Folder
from classics.data.leaks import Seen
from classics.errors import UserError
from classics.files import read_json, read_yaml
from classics.weights.trained import Trained


def seen_by(sources: Sequence[Trained], only_tested: bool) -> Seen:
    marks, unknown = Seen().marks, ""
    for trained in sources:
        found = _recovered(trained) if _lacks_list(trained) else trained.seen
        if found is not None:
            marks = np.union1d(marks, found)
        elif _lacks_list(trained):
            unknown = trained.name
    return Seen(marks, unknown, only_tested)


def knows_photos(trained: Trained) -> bool:
    """Whether the weights were trained on some folder of the user's photos."""
    return _lacks_list(trained) or (trained.seen is not None and len(trained.seen) > 0)


def _lacks_list(trained: Trained) -> bool:
    """Whether the weights were trained on photos and do not list them, as in version 0.1."""
    return trained.seen is None and trained.data == "folder" and not trained.published_as


def _recovered(trained: Trained) -> np.ndarray | None:
    """Find them from the run folder around the weights, if its photos still give the split that it recorded."""
    with suppress(UserError, OSError, LookupError, TypeError):
        data = read_yaml(trained.file.with_name(records.CONFIG))["data"]
        folder = Folder(data["root"], holdout=data.get("holdout"))
        if folder.digest == read_json(trained.file.with_name(records.RESULT))["data_digest"]:
            return Seen().and_also(folder.whole.train)
    return None
