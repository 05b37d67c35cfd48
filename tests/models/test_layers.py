import pytest
import torch
import torch.nn.functional as F

from classics.models.layers import Dropout, attend


def test_attention_in_bf16_is_torchs():
    torch.manual_seed(0)
    qkv = torch.randn(3, 2, 3, 9, 8)
    torch.testing.assert_close(attend(*qkv.bfloat16()).float(), F.scaled_dot_product_attention(*qkv), atol=0.05, rtol=0)


def test_dropout_drops_its_share_of_every_channel_and_keeps_the_mean():
    torch.manual_seed(0)
    x = torch.ones(9, 4, 51, 51).to(memory_format=torch.channels_last)
    y = Dropout(0.2)(x)
    assert y.unique().tolist() == [0, 1.25]
    assert (y == 0).float().mean((0, 2, 3)).tolist() == pytest.approx([0.2] * 4, abs=0.01)
    assert Dropout(0.2).eval()(x) is x
