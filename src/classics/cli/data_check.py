"""Finds every file of a data set that training would stumble over, for `classics data check`."""

from collections.abc import Iterator

import numpy as np

from classics.config.instantiate import create
from classics.config.schema import Spec
from classics.data.folder import Folder
from classics.data.images import Contents, Images
from classics.data.io.listing import Listing, listing
from classics.data.io.photos import Photos
from classics.errors import UserError
from classics.schema import Schema


class CheckSettings(Schema):
    data: Spec
    augment: Spec = {}  # these two come with some data sets, and are of no account here
    departures: Spec = {}


class Inspection:
    def __init__(self, config: CheckSettings) -> None:
        self.data: Images = create("data", config.data)
        if not isinstance(self.data, Images):
            raise UserError("`classics data check` is for our data sets, and for data=folder.")
        self.contents: Contents | None = None
        self.others: list[str] = []

    def faults(self) -> list[str]:
        """Return a sentence for each fault. A folder's files are all looked at, even if its layout is wrong."""
        faults: list[str] = []
        if not (isinstance(self.data, Folder) and self.data.has_own_root and self.data.root.is_dir()):
            self.contents = self.data.whole
            for photos in (self.contents.train, self.contents.test):
                if isinstance(photos, Photos):
                    self._check(photos.listing, photos.which, faults)
            return faults

        self.data.faults, checked = faults, [np.empty(0, int)]
        try:
            self.contents = self.data.whole
            checked = [each.which for each in (self.contents.train, self.contents.test) if isinstance(each, Photos)]
            faults += self.contents.leaks
        except UserError as error:
            faults.append(str(error))
        files = self.data.files if self.contents else listing(self.data.root)
        self._check(files, np.setdiff1d(np.arange(len(files)), np.concatenate(checked)), faults)
        return faults

    def _check(self, files: Listing, which: np.ndarray, faults: list[str]) -> None:
        Photos(files, which, np.zeros(len(which), int)).checked(faults)
        self.others += (str(files.root / name) for name in files.others)

    def summary(self) -> Iterator[str]:
        yield from (f"{path} is not an image by its name, and is left out." for path in dict.fromkeys(self.others))
        if not self.contents:
            return
        train, test, classes = self.contents.train, self.contents.test, self.contents.classes
        yield from self.contents.notes
        sizes = np.bincount(train.labels, minlength=len(classes))
        yield f"Training images: {len(train):,}. Test images: {len(test):,}. Classes: {len(classes):,}."
        if len(train) and sizes.min() != sizes.max():
            least, most = (f"{sizes[index]:,} ({classes[index]})" for index in (sizes.argmin(), sizes.argmax()))
            yield f"Training images in a class: from {least} to {most}."
