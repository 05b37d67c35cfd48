"""`classics data check`: every file that training would stumble over."""

from collections.abc import Iterator

import numpy as np

from classics.config.instantiate import create
from classics.config.schema import Spec
from classics.data.folder import Folder
from classics.data.images import Contents, Images
from classics.data.io.listing import listing
from classics.data.io.photos import Photos
from classics.errors import UserError
from classics.schema import Schema


class Checking(Schema):
    data: Spec
    augment: Spec = {}  # these two come with some data sets, and are of no account here
    departures: Spec = {}


class Inspection:
    def __init__(self, config: Checking) -> None:
        self.data: Images = create("data", config.data)
        self.contents: Contents | None = None
        self.others: list[str] = []

    def faults(self) -> Iterator[str]:
        """A folder's files are all looked at, even if its layout is at fault."""
        is_folder = isinstance(self.data, Folder) and self.data.has_own_root and self.data.root.is_dir()
        try:
            self.contents = self.data.whole
            splits = [each for each in (self.contents.train, self.contents.test) if isinstance(each, Photos)]
        except UserError as error:
            if not is_folder:
                raise
            yield str(error)
        if is_folder:
            files = splits[0].listing if self.contents else listing(self.data.root)
            splits = [Photos(files, np.arange(len(files)), np.zeros(len(files), int))]
        self.others = list(
            dict.fromkeys(str(each.listing.root / name) for each in splits for name in each.listing.others)
        )
        yield from (str(fault) for photos in splits for fault in photos.inspect(hashed=False) if fault)

    def summary(self) -> Iterator[str]:
        yield from (f"{path} is not an image by its name, and is left out." for path in self.others)
        if not self.contents:
            return
        train, test, classes = self.contents.train, self.contents.test, self.contents.classes
        yield from self.contents.notes
        sizes = np.bincount(train.labels, minlength=len(classes))
        yield f"Training images: {len(train):,}. Test images: {len(test):,}. Classes: {len(classes):,}."
        if len(train) and sizes.min() != sizes.max():
            least, most = (f"{sizes[index]:,} ({classes[index]})" for index in (sizes.argmin(), sizes.argmax()))
            yield f"Training images in a class: from {least} to {most}."
