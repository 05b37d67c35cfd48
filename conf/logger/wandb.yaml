name: wandb
project: ${oc.env:WANDB_PROJECT,classics}
entity: null   # null is your default entity
mode: null     # online or offline; null follows WANDB_MODE
