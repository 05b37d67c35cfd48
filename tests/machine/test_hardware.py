import pytest
import torch
from support import only_run, photo

from classics.machine import hardware


def test_fp32_turns_tf32_off_in_every_command_that_runs_a_net(inline):
    allowed = set()

    def note(module, _inputs, output):
        if type(module).__name__ in ("CifarResNet", "UNet") and len(output) not in (2, 4):  # not a dry run or a probe
            allowed.add(torch.backends.cudnn.allow_tf32)

    with torch.nn.modules.module.register_module_forward_hook(note):
        inline("train", "budget=smoke", "model.depth=8", "machine.precision=fp32", "out=classifier")
        inline("predict", f"weights={only_run('classifier')}", f"images={photo('a.png')}", "machine.precision=fp32")
        inline("train", "recipe=ddpm_cifar", "budget=smoke", "machine.precision=fp32", "out=ddpm")
        inline("sample", f"weights={only_run('ddpm')}", "n=3", "steps=2", "machine.precision=fp32")
    assert allowed == {False} and torch.backends.cudnn.allow_tf32


@pytest.mark.parametrize(("device", "native", "chosen"), [("cpu", 1, "bf16"), ("cpu", 0, "fp32"), ("cuda", 0, "fp16")])
def test_precision_follows_the_hardware(monkeypatch, device, native, chosen):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    monkeypatch.setattr(torch.cpu, "_is_amx_tile_supported", lambda: False)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: native)
    assert hardware.precision("auto", device) == chosen
