import subprocess
import sys

SCRIPT = """
import sys
from classics.machine.imports import load_libraries
load_libraries("classics.training.run")
print("matplotlib.pyplot" in sys.modules)
from torchmetrics import MeanMetric
mean = MeanMetric()
mean.update(1.0), mean.update(2.0)
print(mean.compute().item())
"""


def test_where_python_can_it_puts_off_what_only_other_metrics_need():
    said = subprocess.run([sys.executable, "-c", SCRIPT], check=True, capture_output=True, text=True).stdout
    assert said.split() == [str(sys.version_info < (3, 15)), "1.5"]
