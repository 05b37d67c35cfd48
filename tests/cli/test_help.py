import pytest

from classics.cli import help
from classics.config.compose import COMMAND_KEYS, Composer
from classics.errors import unknown


@pytest.fixture(scope="module")
def keys():
    return Composer("train").keys({})


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("setps", "steps"),
        ("lr", "optimizer.lr"),
        ("batchsize", "batch_size"),
        ("model_depth", "model.depth"),
        ("model.dpeth", "model.depth"),
        ("optimiser.momentum", "optimizer.momentum"),
        ("weight_decy", "optimizer.weight_decay"),
        ("data.batch_size", "batch_size"),
        ("epoch", "epochs"),
        ("verbose", None),
        ("gpu", None),
        ("experiments", None),
        ("optimizer.betas", None),
        ("model.foo", None),
    ],
)
def test_only_a_close_key_is_offered(typed, meant, keys):
    message = str(unknown("key", typed, keys))
    assert f"Did you mean '{meant}'?" in message if meant else "Did you mean" not in message
    assert len(message) < 500


def test_a_key_of_another_command_points_there(cli):
    for word in ("experiment=resnet-cifar", "+experiment=resnet-cifar"):
        assert "classics reproduce resnet-cifar" in cli("train", word, code=2).err
    assert "`classics reproduce`" in cli("train", "rows=[A]", code=2).err
    assert "Did you mean 'hours'?" in cli("train", "hour=2", code=2).err
    assert "hours='soon' is not valid" in cli("train", "hours=soon", code=2).err
    assert "Did you mean" not in str(unknown("key", "debug", ["budget", "seed"]))


def test_help_explains_keys_that_exist(cli, capsys, keys):
    known = {*keys, *COMMAND_KEYS["train"], "hydra/sweeper"}
    for table in (*help.OF_ONE_COMMAND.values(), help.OF_TRAINING, help.OF_SWEEPS):
        assert {each.partition("=")[0] for each in table} <= known
    for command, phrase in {"train": "hold out", "predict": "null prints", "clean": "without asking"}.items():
        with pytest.raises(SystemExit):
            cli(command, "--help")
        assert phrase in capsys.readouterr().out
