# Classification by cross-entropy.
_target_: classics.tasks.classifier.Classifier
loss: null       # your own training loss, as task.loss._target_=mine.focal; null is cross-entropy
smoothing: null  # label smoothing, from 0 to under 1
mixup: null      # the parameter of mixup's Beta distribution; null is no mixup
decay: null      # which weights decay: kernels spares biases, norms and embeddings; null is all
head_rate: null  # a learning rate of its own for the last linear layer
clip: null       # the gradient's largest norm
average: null    # the decay of a moving average of the weights, which is then what is tested and saved
