"""Using trained weights without a data set: predict, sample and compress."""
