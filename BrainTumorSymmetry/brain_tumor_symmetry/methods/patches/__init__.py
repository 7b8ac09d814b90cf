"""After the paper on patch-based detection of several and very small tumors, by object counting."""
