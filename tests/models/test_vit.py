import numpy as np
import pytest
import torch
from scipy import ndimage
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import StandardScaler
from torch import nn

from classics.analysis import vit
from classics.analysis.few_shot import few_shot
from classics.models.vit import ViT, interpolated, sin_cos


def small(**options):
    torch.manual_seed(0)
    net = ViT("nano", 8, **{"image_size": 32, "num_classes": 5} | options).eval()
    nn.init.normal_(net.fc.weight)
    return net


@pytest.mark.parametrize("pool", ["token", "average"])
@pytest.mark.parametrize("positions", ["none", "1d", "2d", "sincos"])
def test_only_a_net_without_positions_ignores_the_order_of_patches(positions, pool):
    net, x = small(positions=positions, pool=pool), torch.randn(2, 3, 32, 32)
    assert torch.allclose(net(x), net(x.roll(8, 3)), atol=1e-4) == (positions == "none")


def test_positions_interpolate_as_in_the_authors_code_and_not_at_all_to_the_same_size():
    grid = torch.randn(1, 16, 6)
    zoomed = ndimage.zoom(grid.view(4, 4, 6).numpy(), (7 / 4, 7 / 4, 1), order=1)
    np.testing.assert_allclose(interpolated(grid, 7).view(7, 7, 6), zoomed, atol=1e-5)
    assert torch.equal(interpolated(grid, 4), grid)


@pytest.mark.parametrize("positions", ["1d", "2d"])
def test_a_larger_net_loads_the_weights_and_keeps_the_corners(positions):
    net, larger = small(positions=positions), small(positions=positions, image_size=48)
    larger.load_state_dict(net.state_dict())
    torch.testing.assert_close(larger.position_table()[0, [0, 1, 6, -1]], net.position_table()[0, [0, 1, 4, -1]])


def test_sin_cos_positions_hold_the_column_and_then_the_row():
    row, column = 2, 1
    expected = [f(place * frequency) for place in (column, row) for f in (np.sin, np.cos) for frequency in (1, 1e-4)]
    np.testing.assert_allclose(sin_cos(3, 8)[0, 3 * row + column], expected, atol=1e-6)


def test_even_attention_reaches_the_mean_distance_between_patches():
    net = small()
    for layer in net.layers:
        nn.init.zeros_(layer.attention.qkv.weight)
    places = 8 * np.indices((4, 4)).reshape(2, -1).T
    found = vit.attention_distance(net, [(torch.randn(3, 3, 32, 32), None)])
    expected = np.linalg.norm(places[:, None] - places, axis=2).mean()
    assert [value for _, value in found.series["heads"]] == pytest.approx([expected] * 6, rel=1e-5)


def test_only_positions_built_of_rows_and_columns_show_them():
    means = {
        kind: np.mean(vit.positions(small(positions=kind, image_size=64)).samples["line_advantage"])
        for kind in ("1d", "2d")
    }
    assert means == pytest.approx({"1d": 0, "2d": 0.5}, abs=0.08)


def test_few_shot_is_scikit_learns_ridge_classifier():
    torch.manual_seed(0)
    labels = torch.arange(300) % 4
    x = torch.randn(300, 6) + torch.eye(6)[labels]
    scaler = StandardScaler().fit(x[:20].numpy())
    ridge = RidgeClassifier(alpha=6).fit(scaler.transform(x[:20].numpy()), labels[:20].numpy())
    found = few_shot(nn.Linear(6, 9), [(x[:20], labels[:20])], [(x[20:], labels[20:])]).samples["error"]
    assert found == (100 * (ridge.predict(scaler.transform(x[20:].numpy())) != labels[20:].numpy())).tolist()
