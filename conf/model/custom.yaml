# Your own nn.Module: model=custom model._target_=mine.Net, with arguments as +model.width=2.
_target_: ???  # the class, or a function that returns the net
