"""Follow-up: one patient over several visits."""
