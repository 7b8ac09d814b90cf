"""Measurements of any label map, whoever made it."""
