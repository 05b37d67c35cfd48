import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchvision.utils import make_grid

from classics.analysis.measurement import grid


@given(st.integers(2, 12), st.sampled_from([1, 3]), st.integers(1, 5), st.integers(1, 5), st.integers(1, 14))
def test_a_grid_is_torchvisions(count, channels, height, width, columns):
    images = torch.rand(count, channels, height, width, generator=torch.Generator().manual_seed(count))
    theirs = make_grid(images, columns, padding=1, pad_value=0.25)[:channels].mul(255).round().permute(1, 2, 0)
    np.testing.assert_array_equal(np.atleast_3d(grid(images, columns)), theirs)
