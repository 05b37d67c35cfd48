"""The model that a weights file describes, as far as that file may be believed."""

import shlex

from classics.engine.config import Spec
from classics.engine.user_code import targets
from classics.errors import UserError
from classics.pretrained.trained import Trained

# A file may name only these by itself. Any other class is code, which the user must ask for.
OUR_MODELS = ("classics.models.resnet.CifarResNet", "classics.models.vae.VAE")


def model_of(trained: Trained, asked: Spec) -> Spec:
    asked = {key: value for key, value in asked.items() if value is not None}
    model = trained.model | asked
    for name in targets(model):
        if name not in (*OUR_MODELS, *targets(asked)):
            raise UserError(
                f"{trained.file} is for the model {name}, and a file cannot have code imported by itself. "
                f"If you trust that class, add {shlex.quote(f'model._target_={name}')}."
            )
    return model
