"""From scans as they come to a study that every method can use."""

# The first is the default.
BRAIN_EXTRACTIONS = ("network", "histogram")
