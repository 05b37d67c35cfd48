import base64
import json
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

from classics import run_identity
from classics.report import assemble


def mistakes_of(wrong, images="same"):
    """The fields of result.json for a net that got these images wrong."""
    bits = base64.b64encode(np.packbits(wrong)).decode()
    return {"mistakes": {"test/error": bits}, "examples_evaluated": len(wrong), "data_digest": {"test": images}}


class Folder:
    """A folder of made-up run records."""

    def __init__(self, path="sweep"):
        self.path, self.rows = Path(path), {}

    def add(self, label, errors, budget="paper", official=True, changes=None, config=None, result=None, **model):
        """One run per error. 'diverged' and None stand for runs without a result."""
        config = {"recipe": "r", "budget": budget, "model": model or {"name": label}} | (config or {})
        self.rows[label] = {
            "setting": run_identity.digest(run_identity.setting(config)),
            "seeds": list(range(len(errors))),
        }
        for seed, error in enumerate(errors):
            (run := self.run(label, seed)).mkdir(parents=True)
            origin = {"command": f"classics train {label}", "changes": changes or {}}
            (run / "config.yaml").write_text(yaml.safe_dump(config | {"seed": seed, "origin": origin}))
            if error == "diverged":
                (run / "failure.json").write_text('{"status": "diverged", "message": "NaN", "step": 12}')
            elif error is not None:
                content = {"format": 1, "metrics": {}, "params": 9, "official_data": official} | (result or {})
                content["metrics"] = {"test/error": error} | content["metrics"]
                (run / "result.json").write_text(json.dumps(content))
                (run / "metrics.csv").write_text(f"step,train/error,test/error\n1,90,\n2,50,60\n3,{error},{error}\n")

    def add_nets(self, label, *wrong, images="same", **conditions):
        """One run per array, which says which test images it got wrong."""
        self.add(label, [100 * float(np.mean(each)) for each in wrong], **conditions)
        for seed, each in enumerate(wrong):
            self.edit(label, seed, **mistakes_of(each, images))

    def run(self, label, seed):
        return self.path / f"{self.rows[label]['setting']}-{seed}"

    def edit(self, label, seed, **fields):
        path = self.run(label, seed) / "result.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | fields))

    def experiment(self, *claims, name="x", file=None, manifest=None, **rows):
        """Write sweep.json. `file` has further keys of the experiment, and `manifest` of sweep.json itself."""
        described = {label: {"set": []} for label in self.rows} | {k: {"set": []} | v for k, v in rows.items()}
        claims = [{"text": "A claim", "metric": "test/error"} | claim for claim in claims]
        panel = {"kind": "curves", "metrics": ["test/error"], "rows": list(self.rows)}
        experiment = {"name": name, "title": "X", "rows": described, "claims": claims}
        experiment["figures"] = {"curves": {"caption": "Curves", "panels": [panel]}}
        content = {"format": 1, "budget": "paper", "command": f"classics reproduce {name}", "rows": self.rows}
        content |= {"shipped": True, "experiment": experiment | (file or {})} | (manifest or {})
        (self.path / "sweep.json").write_text(json.dumps(content))

    def read(self):
        return assemble.from_folder(self.path)

    def judged(self, claim, **others):
        self.experiment(claim, **others)
        return self.read().claims[0]


@pytest.fixture
def folder():
    return Folder()


@pytest.fixture
def folder_at():
    return Folder


@pytest.fixture
def full_folder():
    """An experiment with every kind of record, claim and panel."""
    folder, random = Folder("all/full"), np.random.default_rng(0)
    points = {f"m/of{width}": (1 + random.random((9, width))).tolist() for width in (2, 3, 4)}
    result = {"steps": 3, "by_layer": {"m": [3, 1, 2]}, "points": points, "samples": {"m/x": [1, 2, 4]}}
    result |= {"images": ["m", "unshown"], "hardware": {"device": "A CPU", "precision": "bf16"}}
    for depth, label in enumerate("ab", 1):
        metrics = {"metrics": {"m/x": depth, "train/error": 1, "val/error": 5 - depth}}
        folder.add_nets(label, random.random(99) < depth / 4, result=result | metrics, depth=depth)
        for name in result["images"]:
            Image.new("L", (8, 8), 99).save(folder.run(label, 0) / f"{name}.png")
    both = {"rows": ["a", "b"]}
    panels = [
        both | {"kind": "curves", "metrics": ["train/error", "test/error"]},
        both | {"kind": "layers", "metrics": ["m"], "sorted": True, "reference": {"a": [1, 3, 2]}},
        both | {"kind": "series", "metrics": ["m/of2"]},
        both | {"kind": "bars", "metrics": ["params", "m/x"]},
        {"kind": "points", "x": "model.depth", "metrics": ["test/error"], "lines": {"both": ["a", "b"]}},
        both | {"kind": "image", "metrics": ["m"], "row_labels": ["up", 2]},
        both | {"kind": "scatter", "metrics": ["m/of3"]},
        both | {"kind": "heat", "metrics": ["m/of3"]},
        both | {"kind": "arrows", "metrics": ["m/of4", "m/of2"]},
    ]
    folder.experiment(
        {"holds": ["a < b"], "answer": "Yes, {a}% and {b | m/x}."},
        {"matches": ["a"], "tolerance": 9},
        {"holds": ["a > 0"], "metric": "m/x", "over": "images"},
        {"equals": ["a", "b"], "tolerance": 1, "metric": "params", "counted": True},
        file={"figures": {"all": {"caption": "All kinds", "columns": 3, "panels": panels}}},
        a={"paper": {"test/error": 25}},
    )
    return folder
