# Your own LightningModule: task=custom task._target_=mine.Module, with arguments as +task.lr=0.01.
_target_: ???  # the class
