import json
from pathlib import Path

import pytest
import yaml

from classics import records


class Folder:
    """A folder of made-up run records."""

    def __init__(self):
        self.path, self.rows = Path("sweep"), {}

    def add(self, label, errors, budget="paper", official=True, changes=None, config=None, result=None, **model):
        """One run per error. 'diverged' and None stand for runs without a result."""
        config = {"recipe": "r", "budget": budget, "model": model or {"name": label}} | (config or {})
        self.rows[label] = {"setting": records.digest(records.setting(config)), "seeds": list(range(len(errors)))}
        for seed, error in enumerate(errors):
            run = self.path / f"{self.rows[label]['setting']}-{seed}"
            run.mkdir(parents=True)
            origin = {"command": f"classics train {label}", "changes": changes or {}}
            (run / "config.yaml").write_text(yaml.safe_dump(config | {"seed": seed, "origin": origin}))
            if error == "diverged":
                (run / "failure.json").write_text('{"status": "diverged", "message": "NaN", "step": 12}')
            elif error is not None:
                content = {"format": 1, "metrics": {}, "params": 9, "official_data": official} | (result or {})
                content["metrics"] = {"test/error": error} | content["metrics"]
                (run / "result.json").write_text(json.dumps(content))
                (run / "metrics.csv").write_text(f"step,train/error,test/error\n1,90,\n2,50,60\n3,{error},{error}\n")

    def edit(self, label, seed, **fields):
        path = self.path / f"{self.rows[label]['setting']}-{seed}" / "result.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | fields))

    def experiment(self, *claims, name="x", **rows):
        described = {label: {"set": []} for label in self.rows} | {k: {"set": []} | v for k, v in rows.items()}
        claims = [{"text": "A claim", "metric": "test/error"} | claim for claim in claims]
        panel = {"kind": "curves", "metrics": ["test/error"], "rows": list(self.rows)}
        experiment = {"name": name, "title": "X", "rows": described, "claims": claims}
        experiment["figures"] = {"curves": {"caption": "Curves", "panels": [panel]}}
        manifest = {"format": 1, "budget": "paper", "command": f"classics reproduce {name}", "rows": self.rows}
        (self.path / "sweep.json").write_text(json.dumps(manifest | {"experiment": experiment}))


@pytest.fixture
def folder():
    return Folder()
