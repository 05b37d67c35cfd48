import hashlib
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import stats
from support import only_run, photo

from classics.codec import bitfile, candidates, coding
from classics.data.cifar10 import CIFAR10
from classics.errors import UserError
from classics.models.ddpm import DDPM
from classics.models.diffusion import Diffusion

INDICES = st.lists(st.integers(0, 0xFFFF), min_size=1, max_size=60)


def test_candidates_are_plain_arithmetic_on_shake_128_and_close_to_normal():
    stream = hashlib.shake_128(b"piece 7").digest(8 * 1003)
    expected = [(sum(stream[8 * at : 8 * at + 8]) - 1020) / 43690**0.5 for at in range(1000, 1003)]
    assert abs(candidates.candidate(7, 1000, 3)).tolist() == pytest.approx(np.abs(expected), abs=1e-12)
    assert stats.kstest(candidates.normal("any", 100_000), "norm").statistic < 0.01


def test_the_best_candidate_is_that_of_a_plain_search():
    target = np.random.default_rng(0).normal(size=20)
    sequence = candidates.normal("piece 3", candidates.COUNT + 19)
    signs = np.sign(candidates.candidate(3, 0, 20) * sequence[:20])
    assert (
        candidates.best(3, target)
        == (np.lib.stride_tricks.sliding_window_view(sequence, 20) @ (signs * target)).argmax()
    )


def test_format_1_is_frozen():
    plan = list(coding.plan(Diffusion(), 3072))
    assert (plan[:3], sum(pieces for *_, pieces in plan)) == ([(1000, 607, 1), (607, 513, 1), (513, 453, 1)], 3237)
    assert hashlib.sha256(repr(plan).encode()).hexdigest()[:12] == "f5e229f78fa7"
    assert candidates.groups(150, 8, 2)[0].tolist() == [0, 1, 5, 6]
    assert bitfile.pack([1, 0xABCD], b"abc").hex() == "dd016162630002fa440001abcdc8de"


def test_format_1_clips_a_net_that_predicts_the_mean_too():
    """An untrained net predicts a mean of 0, which implies an x0 far outside the range of pixels."""
    torch.manual_seed(0)
    net = DDPM(8, (1,), (), 1, predicts="mean", image_shape=(1, 8, 8)).eval()
    assert coding.receive(net, [1, 2]).abs().max() == 1


@given(INDICES, st.data())
def test_every_prefix_holds_the_first_indices(indices, data):
    content = bitfile.pack(indices, b"abc")
    assert len(content) == bitfile.size_of(len(indices)) and bitfile.pieces_within(len(content)) == len(indices)
    assert bitfile.unpack(content, b"abc", "").indices == indices
    cut = bitfile.unpack(content[: data.draw(st.integers(9, len(content)))], b"abc", "")
    assert (cut.indices, cut.sent) == (indices[: len(cut.indices)], len(indices))


@given(INDICES, st.data())
def test_any_changed_byte_is_noticed(indices, data):
    content = bytearray(bitfile.pack(indices, b"abc"))
    content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    with pytest.raises(UserError, match=r"damaged|not a file of"):
        bitfile.unpack(bytes(content), b"abc", "file")


def test_other_weights_and_other_files_are_refused_and_no_original_is_lost(inline):
    for seed in (0, 1):
        inline("train", "recipe=ddpm_cifar", "budget=smoke", f"seed={seed}", f"out=net{seed}")
    ours, other = (f"weights={only_run(f'net{seed}')}" for seed in (0, 1))
    original = photo("my cat, 1.png").read_bytes()
    assert "resized" in inline("send", ours, "image=my cat, 1.png", "out=cat.bits", "bytes=20").out
    assert Path("cat.bits").stat().st_size == 19
    assert "other weights" in inline("receive", other, "bits=cat.bits", code=2).err
    assert "not a file of" in inline("receive", ours, "bits=my cat, 1.png", code=2).err
    assert "no bit file" in inline("send", ours, f"image={photo('b.png')}", "out=my cat, 1.png", code=2).err
    for _ in range(2):
        inline("receive", ours, "bits=cat.bits", "out=my cat, 1.png")
    assert [path.read_bytes() for path in Path().glob("*.original*.png")] == [original]


def test_a_real_image_arrives_in_110_bytes_and_a_prefix_gives_a_coarser_one(cli, published, real_data):
    real_data("cifar-10-batches-py")
    weights = f"weights={published('google/ddpm-cifar10-32')}"
    original = CIFAR10().train.images[2].transpose(1, 2, 0)
    Image.fromarray(original).save("truck.png")
    said = cli("send", weights, "image=truck.png").out
    content, errors = Path("truck.bits").read_bytes(), []
    for length in (len(content), 20):
        Path("part.bits").write_bytes(content[:length])
        cli("receive", weights, "bits=part.bits", "out=back.png")
        errors.append(np.sqrt(np.mean((np.asarray(Image.open("back.png")) - original.astype(float)) ** 2)))
    assert len(content) <= 110 and errors[0] < 12 < errors[1] < 45
    assert float(said.split("RMSE of ")[1].split()[0]) == pytest.approx(errors[0], abs=0.1)
