"""A synthetic head for the demo, self-tests and screenshots."""
