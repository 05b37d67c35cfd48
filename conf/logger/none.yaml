# For any Lightning Logger: logger._target_=CLASS, with arguments as +logger.name=mine.
{}
