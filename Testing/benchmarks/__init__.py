"""Measurements for the manual. Run them from the Testing folder, as in `python -m benchmarks.accuracy`."""
