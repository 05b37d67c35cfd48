"""One run: build it, train or resume it, test it, measure it and record it."""
