_target_: classics.models.densenet.DenseNet
depth: 121          # 121, 161, 169, 201 or 264; or three equal blocks, as in 40, 100, 190 or 250
growth: 32          # k
bottleneck: true    # B
compression: 0.5    # C; 1.0 is none
dropout: 0.0
save_memory: false  # true recomputes each concatenation in the backward pass
