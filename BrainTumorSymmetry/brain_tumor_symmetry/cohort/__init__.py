"""Cohorts: many cases, each segmented as one would be."""
