"""The resolved config of one run. conf/train.yaml and conf/machine/auto.yaml explain each key."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from classics.data.settings import Augment, Side, Views
from classics.schema import Budget, Schema, checked

Accelerator = Literal["auto", "cpu", "cuda", "mps"]
Precision = Literal["auto", "bf16", "fp16", "fp32"]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Weights = str | Annotated[list[str], Field(min_length=1, max_length=64)] | None  # a list is an ensemble
MAX_STEPS = 100_000_000
Spec = dict[str, Any]  # a `_target_` and its arguments
SPECS = ("model", "data", "task", "optimizer", "schedule")  # the keys that hold one


class Machine(Schema):
    accelerator: Accelerator
    devices: PositiveInt
    nodes: PositiveInt
    precision: Precision
    micro_batch: PositiveInt | None
    threads: PositiveInt | None
    compile: Literal["auto"] | bool
    fastpath: bool = True
    checkpoint_seconds: NonNegativeFloat

    @property
    def world(self) -> int:
        return self.devices * self.nodes


class Evaluation(Views):
    precision: Precision
    every: PositiveInt | None = None
    curve_size: PositiveInt | None = None
    spacing: Literal["even", "log"] | None = None
    batch_size: PositiveInt | None = None
    on_train: bool | None = None
    timesteps: NonNegativeInt | None = None
    # For `measure`:
    images: Annotated[int, Field(ge=2, le=1_000_000)] | None = None
    steps: PositiveInt | None = None
    shots: PositiveInt | None = None
    photo: str | None = None

    @property
    def views(self) -> Views:
        return Views(**self.model_dump(include=set(Views.model_fields)))


class Wandb(Schema):
    """The keys of `logger=wandb`."""

    name: Literal["wandb"]
    project: str | None = None
    entity: str | None = None
    mode: Literal["online", "offline"] | None = None


class Origin(Schema):
    """The command that first made the run. `changes` holds what its overrides did to the recipe."""

    command: str = ""
    experiment: str | None = None
    row: str | None = None
    changes: dict[str, Any] = {}
    paper: dict[str, float] = {}


class Config(Schema):
    recipe: str | None = None
    budget: Budget | None = None
    seed: Seed
    steps: Annotated[int, Field(ge=0, le=MAX_STEPS)] = 0
    epochs: PositiveFloat | None = None  # in place of steps, which the planner then takes from the data's size
    batch_size: Annotated[int, Field(ge=1, le=1_000_000)]
    image_size: Side | None = None
    weights: Weights = None
    new_head: bool | None = None
    model: Spec
    data: Spec
    task: Spec
    optimizer: Spec | None = None
    schedule: Spec | None = None
    augment: Augment = Field(default_factory=Augment)
    eval: Evaluation
    measure: list[str]
    machine: Machine
    logger: Spec
    callbacks: dict[str, Spec | None] = {}
    trainer: dict[str, Any] = {}  # further arguments of Lightning's Trainer
    debug: bool = False
    departures: dict[str, str] = {}
    origin: Origin = Field(default_factory=Origin)
    fingerprint: dict[str, str] = {}
    out: str = Field("runs", exclude=True)
    jobs: PositiveInt | None = Field(None, exclude=True)
    # For planning only:
    given: set[str] = Field(set(), exclude=True)  # the keys that the command, an experiment or the user's recipe set
    typed: set[str] = Field(set(), exclude=True)  # those of them that are the user's own
    idle: dict[str, str] = Field({}, exclude=True)  # keys that have no effect on this run, with the reason
    usual_model: Spec = Field({}, exclude=True)  # as it would be without the user's overrides
    earlier: list["Config"] = Field([], exclude=True)  # the runs of the same sweep whose weights it takes

    @property
    def wandb(self) -> Wandb | None:
        is_chosen = self.logger.get("name") == "wandb" and not self.logger.get("_target_")
        return checked(Wandb, self.logger, "logger") if is_chosen else None

    @property
    def trains(self) -> bool:
        return bool(self.steps or self.epochs)

    @property
    def sources(self) -> list[str]:
        return [self.weights] if isinstance(self.weights, str) else self.weights or []

    @property
    def device_batch(self) -> int:
        """The examples in one pass on one device: what batch norm sees."""
        share = self.batch_size // self.machine.world
        return min(share, self.machine.micro_batch or share)

    @property
    def accumulate(self) -> int:
        return self.batch_size // (self.machine.world * self.device_batch)

    @model_validator(mode="after")
    def _batch_divides(self) -> Self:
        share, rest = divmod(self.batch_size, self.machine.world)
        if rest and self.trains:
            raise ValueError(
                f"batch_size={self.batch_size} is the total over all devices, and does not divide among "
                f"{self.machine.world}. Use {_nearest_divisor(self.batch_size, self.machine.world)} devices in all."
            )
        if self.trains and share % self.device_batch:
            raise ValueError(
                f"machine.micro_batch={self.device_batch} does not divide a device's {share} examples. "
                f"The nearest that does is {_nearest_divisor(share, self.device_batch)}."
            )
        return self


def _nearest_divisor(number: int, near: int) -> int:
    return min((d for d in range(1, number + 1) if number % d == 0), key=lambda d: abs(d - near))
