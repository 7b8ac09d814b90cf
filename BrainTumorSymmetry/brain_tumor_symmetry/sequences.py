"""The MRI sequences, and recognizing them in the names of files and nodes."""

import re

SEQUENCES = {"t1": "T1", "t1c": "T1C", "t2": "T2", "flair": "FLAIR"}

_AGENT = r"ce|gd|gad|gado|gadolinium|contrast|post(contrast|gad|gd)"
# "C" and "post" mean contrast only after the sequence, and not in "post op".
_AFTER_T1 = rf"{_AGENT}|c|post(?! op)"
_NOT_A_SCAN = re.compile(r" (d?seg|segm|segmentations?|labels?|labelmap|(brain)?mask|truth|gt|roi)\d* ")
_WITHOUT_CONTRAST = re.compile(rf" (pre|no|non|wo|without) ({_AFTER_T1}) ")
_T1 = r"((3d)?t1(w|n|wi|pre)?|mprage)"
# In order: "T1 FLAIR" is T1-weighted, while "T2 FLAIR" is the FLAIR that shows edema.
_PATTERNS = {
    "flair": re.compile(r"(?<! t1)(?<! t1w) ((t2w?|3d)?flair|t2f|dark fluid) "),
    "t1c": re.compile(rf" (t1w?({_AFTER_T1})|ce?t1w?|{_T1} (.* )?({_AFTER_T1})|({_AGENT}) (.* )?{_T1}|post {_T1}) "),
    "t1": re.compile(rf" {_T1} "),
    "t2": re.compile(r" t2(w|wi)? (?!star )"),
}


def sequence_of(name: str) -> str | None:
    """The sequence that a name stands for, or None for labels and everything else."""
    words = _WITHOUT_CONTRAST.sub(" ", f" {re.sub(r'[^a-z0-9]+', ' ', name.lower())} ")
    if _NOT_A_SCAN.search(words):
        return None
    return next((sequence for sequence, pattern in _PATTERNS.items() if pattern.search(words)), None)
