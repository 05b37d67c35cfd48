_target_: classics.models.lenet.LeNet
