"""The MRI sequences, by the names that options, files and reports use."""

SEQUENCES = {"t1": "T1", "t1c": "T1C", "t2": "T2", "flair": "FLAIR"}
