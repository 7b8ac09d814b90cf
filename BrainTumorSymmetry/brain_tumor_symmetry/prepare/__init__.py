"""From scans as they come to a study that every method can use."""
