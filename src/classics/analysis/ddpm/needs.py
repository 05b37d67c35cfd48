"""The `Needs` decorator that all measurements of a DDPM share."""

from functools import partial

from classics.analysis.measurement import Needs
from classics.models.ddpm import DDPM

needs_ddpm = partial(Needs, "a DDPM", lambda net: isinstance(net, DDPM), outputs_only=True)
