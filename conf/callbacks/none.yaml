# No callbacks. Add your own with callbacks.NAME._target_=mine.Watch.
{}
