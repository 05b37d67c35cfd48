"""The settings of a search by Hydra's Optuna sweeper. Those that would not be honest or resumable are refused."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Self

from omegaconf import DictConfig, read_write

from classics.config import hydra_node
from classics.config.compose import Composer
from classics.config.overrides import Overrides, expand, key_of, keyed, parsed, taken, value_of
from classics.errors import UserError
from classics.experiment import MAX_RUNS

# Keys whose best value would be that of the easiest validation images or the luckiest draw.
NOT_SEARCHED = ("seed", "data", "data._target_", "data.root", "data.val_size", "data.test_size", "out")


@dataclass(frozen=True)
class Search:
    space: list[str]  # the overrides that give a key several values
    fixed: Overrides
    objective: str | None  # None is the validation error, or where there is none the validation loss
    config: DictConfig  # with the sweeper's settings under hydra.sweeper

    @classmethod
    def asked_for(cls, composer: Composer, words: Sequence[str], multirun: bool) -> Self | None:
        """Return the search, if the overrides or the chosen recipe choose the Optuna sweeper."""
        objective, words = taken("objective", words)
        chosen = value_of(keyed(words).get("hydra/sweeper", ""))
        if chosen == "optuna" and not find_spec("hydra_plugins.hydra_optuna_sweeper"):
            raise UserError("hydra/sweeper=optuna needs its plugin: pip install 'hydra-optuna-sweeper>=1.3,<1.4'.")
        single = [each.input_line for each in parsed(words) if each.input_line and not each.is_sweep_override()]
        config = composer.with_optuna(keyed(single))
        if config is None:
            if objective:
                raise UserError("objective= is what a search optimises. Add -m hydra/sweeper=optuna, or drop it.")
            return None
        if not (multirun or hydra_node.asks_for_multirun(config)):
            raise UserError("hydra/sweeper=optuna makes a sweep. Add -m to run it.")

        written = [word for word in hydra_node.swept_in_config(config) if key_of(word) not in keyed(words)]
        overrides = {each.input_line or "": each.is_sweep_override() for each in parsed([*written, *words])}
        (fixed,) = expand([word for word, is_swept in overrides.items() if not is_swept])
        search = cls([word for word, is_swept in overrides.items() if is_swept], fixed, objective, deepcopy(config))
        search._check()
        with read_write(sweeper := search.config.hydra.sweeper):
            sweeper.params = None  # they are in `space` now
            if sweeper.sampler.get("seed", 0) is None:
                sweeper.sampler.seed = 0  # so the same command suggests the same trials, and finds their runs
        return search

    @property
    def maximises(self) -> bool:
        direction = self.config.hydra.sweeper.direction
        return getattr(direction, "name", direction) == "maximize"

    def _check(self) -> None:
        sweeper = self.config.hydra.sweeper
        if not (self.space or sweeper.custom_search_space):
            raise UserError("The search has nothing to vary. Add a range, as in 'optimizer.lr=interval(0.01,0.3)'.")
        self.check_keys(list(map(key_of, self.space)))
        if self.objective and not self.objective.startswith("val/"):
            raise UserError(
                f"objective={self.objective} is not a validation metric, and nothing is selected on test data. "
                "Use objective=val/error or val/loss."
            )
        if getattr(sweeper.direction, "name", sweeper.direction) not in ("minimize", "maximize"):
            raise UserError("hydra.sweeper.direction is minimize or maximize: a search has one objective.")
        metric = self.objective or "val/error"
        if self.maximises and metric.endswith(("error", "loss")):
            raise UserError(f"hydra.sweeper.direction=maximize would look for the worst {metric}. Drop it.")
        if not self.maximises and metric.endswith(("bound", "likelihood", "accuracy")):
            raise UserError(f"A higher {metric} is better. Add hydra.sweeper.direction=maximize.")
        if sweeper.storage or sweeper.study_name:
            raise UserError(
                "hydra.sweeper.storage and study_name are not supported. The run folders are the study: "
                "the same command continues it, and a larger hydra.sweeper.n_trials extends it."
            )
        if sweeper.search_space:
            raise UserError("hydra.sweeper.search_space is not supported. Write it as hydra.sweeper.params.")
        if not (0 < sweeper.n_trials <= MAX_RUNS and sweeper.n_jobs > 0 and 0 <= sweeper.max_failure_rate <= 1):
            raise UserError(
                f"Under hydra.sweeper, n_trials is from 1 to {MAX_RUNS:,}, n_jobs at least 1, "
                "and max_failure_rate from 0 to 1."
            )

    def check_keys(self, searched: Sequence[str]) -> None:
        for key in searched:
            if key in NOT_SEARCHED or key.startswith("hydra"):
                raise UserError(f"A search cannot choose {key}: its trials would not be comparable. Give it one value.")
