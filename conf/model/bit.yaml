_target_: classics.models.bit.BiT
blocks: [3, 4, 6, 3]  # by stage
width: 1.0
