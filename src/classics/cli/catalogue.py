"""`classics list`"""

import textwrap
from argparse import Namespace

from classics import experiment as experiments
from classics.schema import BUDGETS


def main(arguments: Namespace) -> int:
    for name, path in experiments.available(arguments.config_dir).items():
        experiment = experiments.load(path, arguments.config_dir)
        costs = []
        for budget in BUDGETS:
            if (scale := experiment.budgets.get(budget)) and scale.cost:
                runs = sum(len(experiment.seeds_of(label, budget)) for label in scale.rows or experiment.rows)
                costs.append(f"{budget}: {runs} runs, {scale.cost}")
        print(name)
        for line in (experiment.title, experiment.source, " | ".join(costs)):
            print(textwrap.fill(line, 100, initial_indent="    ", subsequent_indent="    "))
        print()
    print("Costs are estimates for two CPU cores with native bf16. Run one with `classics reproduce NAME`.")
    return 0
