_target_: classics.tasks.classifier.Classifier
smoothing: null  # of the labels
mixup: null      # the parameter of its Beta distribution
decay: null      # kernels spares biases, norms and embeddings; null is all
head_rate: null  # a rate of its own for the last linear layer
clip: null       # the gradient's largest norm
average: null    # the decay of a moving average of the weights, which is then what is tested and saved
