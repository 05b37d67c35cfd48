import os
import pickle
from pathlib import Path

import pytest
import torch

from classics.weights import torch_files


def saved(content, zipped=False):
    torch.save(content, "net.th", _use_new_zipfile_serialization=zipped)
    return Path("net.th")


@pytest.mark.parametrize("zipped", [False, True])
def test_a_file_gives_what_was_saved(zipped):
    whole = torch.randn(4, 6)
    content = {"net": torch.nn.BatchNorm2d(3).state_dict(), "part": whole[1:, ::2].T, "whole": whole, "best": 91.7}
    content |= {"half": whole.half(), "parameter": torch.nn.Parameter(whole), "none": torch.zeros(0)}
    torch.testing.assert_close(torch_files.read(saved(content, zipped)), content, rtol=0, atol=0)


def test_an_old_file_runs_no_code():
    class Payload:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    with pytest.raises(pickle.UnpicklingError, match="mkdir"):
        torch_files.read(saved({"state_dict": Payload()}))
    assert not Path("ran").exists()


def test_an_old_file_that_is_cut_short_is_refused():
    path = saved({"weight": torch.ones(100)})
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(pickle.UnpicklingError, match="cut short"):
        torch_files.read(path)
