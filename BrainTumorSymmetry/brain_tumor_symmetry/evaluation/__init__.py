"""Scoring labels against a reference."""
