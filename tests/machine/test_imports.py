import subprocess
import sys

import pytest

# Each way to reach more of torchmetrics is tried in a copy of the process, so that none prepares for the next.
SCRIPT = """
import os, sys
from classics.machine.imports import load_libraries
load_libraries("classics.training.run")
print(sorted({"torchvision", "scipy.signal", "transformers"} & sys.modules.keys()), flush=True)
for words in sys.argv[1:]:
    if not os.fork():
        exec(words)
        import torch
        print(metric(torch.tensor([1, 0, 1, 1]), torch.tensor([1, 1, 1, 1])).item(), flush=True)
        os._exit(0)
    os.wait()
"""
WAYS = [
    "from torchmetrics import Accuracy; metric = Accuracy('binary')",
    "from torchmetrics.classification import BinaryAccuracy; metric = BinaryAccuracy()",
    "import torchmetrics.image.fid, torchmetrics; metric = torchmetrics.functional.classification.binary_accuracy",
]


@pytest.mark.skipif(sys.platform != "linux", reason="forks with torch loaded")
def test_what_only_other_metrics_need_is_put_off_and_still_works():
    said = subprocess.run([sys.executable, "-c", SCRIPT, *WAYS], check=True, capture_output=True, text=True).stdout
    assert said.split() == ["[]", *["0.75"] * len(WAYS)]
