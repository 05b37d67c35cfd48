_target_: classics.models.resnet.CifarResNet
depth: 20         # 6n + 2, up to 1202
shortcut: A       # none (a plain net), A, B or C
batch_norm: true
