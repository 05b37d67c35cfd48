_target_: classics.models.resnet.ResNet
depth: 50         # 18, 34, 50, 101 or 152
shortcut: B       # none (a plain net), A, B or C
stride_in: 1x1    # the bottleneck's layer that has the stride; 3x3 is "v1.5"
width: 1.0        # multiplies every layer's channels
