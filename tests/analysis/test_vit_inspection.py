"""ViTs of 2×2 or 3×3 patches, with attention or positions that are set by hand."""

import numpy as np
import pytest
import torch

from classics.analysis import vit
from classics.models.vit import ViT

IMAGES = torch.ones(1, 3, 16, 16)


def with_attention(layers, **options):
    """`layers` holds each layer's attention matrices, one for each of the two heads."""
    net = ViT("nano", 8, image_size=16, **options).eval()
    for layer, heads in zip(net.layers, layers, strict=True):
        layer.attention.weights = lambda _, heads=heads: torch.stack(heads)[None]
    return net


def looking(token, at, tokens=5):
    """Every other token attends to itself."""
    matrix = torch.eye(tokens)
    matrix[token] = torch.eye(tokens)[at]
    return matrix


def test_rollout_follows_attention_from_the_class_token_back_through_the_layers():
    """The class token takes half of patch 1, of which one head in two had earlier taken half of patch 2."""
    net = with_attention([[looking(1, at=2), torch.eye(5)], [torch.eye(5)] * 2, [looking(0, at=1)] * 2])
    assert vit.attention_flow(net, IMAGES).tolist() == [[3 / 8, 1 / 8, 0, 0]]
    picture = vit.rollout(net, (IMAGES, IMAGES)).image[1:-1, :, 0]
    assert (picture[:, 1:17] == 255).all()
    assert picture[:, 18:34][::15, ::15].tolist() == [[255, 85], [0, 0]]  # the corners of the lit copy


def test_without_a_class_token_rollout_averages_over_the_patches():
    net = with_attention([[looking(0, at=3, tokens=4)] * 2, *[[torch.eye(4)] * 2] * 2], pool="average")
    assert vit.attention_flow(net, IMAGES).tolist() == [[1 / 8, 1 / 4, 1 / 4, 3 / 8]]


def test_attention_distance_grows_from_heads_that_look_nearby_to_heads_that_look_across():
    itself, sideways, across = torch.eye(5), torch.eye(5)[[0, 2, 1, 4, 3]], torch.eye(5)[[0, 4, 3, 2, 1]]
    net = with_attention([[sideways, itself], [itself, itself], [across, across]])
    found = vit.attention_distance(net, [(IMAGES, None)])
    np.testing.assert_allclose(found.series["mean"], [[1, 4], [2, 0], [3, 8 * 2**0.5]], atol=1e-5)
    expected = {"nearest": 0, "farthest": 8 / 16, "growth": (8 * 2**0.5 - 4) / 16}
    assert {name: value for name, (value,) in found.samples.items()} == pytest.approx(expected)


@torch.no_grad()
def test_positions_made_of_a_row_and_a_column_favour_lines_and_neighbours():
    """Two patches have a similarity of 1/2 if they share a row or a column, and else of 0."""
    net = ViT("nano", 8, positions="2d", image_size=24)
    net.positions.copy_(torch.eye(3, 32))
    found = vit.positions(net).samples
    assert found["line_advantage"] == pytest.approx([0.5] * 9)
    assert found["near_advantage"][0] == pytest.approx(2 * 0.5 / 3 - 2 * 0.5 / 5)  # a corner has three neighbours
