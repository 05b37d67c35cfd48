"""The model that a weights file describes, as far as that file may be believed."""

import shlex

from classics.config.schema import Spec
from classics.config.user_code import targets
from classics.errors import UserError
from classics.weights.trained import Trained

# A file may name only these by itself. Any other class is code, which the user must ask for.
OUR_MODELS = tuple(
    f"classics.models.{name}"
    for name in (
        *("lenet.LeNet", "alexnet.AlexNet", "alexnet.FourLayerNet", "vgg.VGG", "googlenet.GoogLeNet"),
        *("resnet.ResNet", "resnet.CifarResNet", "densenet.DenseNet", "bit.BiT", "vit.ViT", "vae.VAE", "ddpm.DDPM"),
    )
)


def is_ours(model: Spec) -> bool:
    return model.get("_target_") in OUR_MODELS


def model_of(trained: Trained, asked: Spec) -> Spec:
    model = merged(trained.model, asked, trained.name)
    for name in targets(model):
        if name not in (*OUR_MODELS, *targets(asked)):
            raise UserError(
                f"{trained.name} is for the model {name}, and a file cannot have code imported by itself. "
                f"If you trust that class, add {shlex.quote(f'model._target_={name}')}."
            )
    return model


def merged(model: Spec, asked: Spec, source: str) -> Spec:
    asked = {key: value for key, value in asked.items() if value is not None}
    theirs, wanted = model.get("_target_"), asked.get("_target_")
    if wanted in OUR_MODELS and theirs in OUR_MODELS and wanted != theirs:
        raise UserError(
            f"{source} holds a {str(theirs).rpartition('.')[2]}, and brings that model with it. Drop model=."
        )
    return model | asked
