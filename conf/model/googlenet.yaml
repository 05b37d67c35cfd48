_target_: classics.models.googlenet.GoogLeNet
auxiliary: true   # the two extra heads, used only in training
reductions: true  # the 1×1 layers before the 3×3 and 5×5 ones
dropout: 0.4
width: 1.0        # multiplies every layer's channels
