import pytest

from brain_tumor_symmetry import InputError
from brain_tumor_symmetry.io.folders import find_scans
from brain_tumor_symmetry.sequences import sequence_of

NAMES = {
    "t1": ["t1.nii", "BraTS-GLI-00001-000-t1n.nii.gz", "sub-01_T1w.nii.gz", "T1 pre contrast.nrrd", "Ax T1 FLAIR.mha"],
    "t1c": [
        "Brats18_X_t1ce.nii",
        "x-t1c.nii",
        "sub-01_ce-gad_T1w.nii",
        "T1 +C.nrrd",
        "T1_post.nii",
        "T1Gd.mha",
        "MPRAGE with contrast.nii",
    ],
    "t2": ["T2.nii", "x-t2w.nii.gz", "5_ax_t2_tse.nii"],
    "flair": ["FLAIR.NII.GZ", "x-t2f.nii.gz", "Ax T2 FLAIR.nrrd", "t2_flair_post.nii", "t2_tirm_dark-fluid.nii"],
    None: ["seg.nii.gz", "flair_mask.nii", "t1c-label.nrrd", "t2_star.nii", "patient1.nii", "T2.seg.nrrd"],
}


@pytest.mark.parametrize(("name", "sequence"), [(name, key) for key, names in NAMES.items() for name in names])
def test_sequences_are_recognized_by_name(name, sequence):
    assert sequence_of(name) == sequence


def test_a_case_name_is_not_taken_for_a_sign_of_contrast():
    assert sequence_of("patient_c_post_op_t1.nii") == "t1"


def test_two_candidates_are_listed_until_the_user_chooses(tmp_path):
    for name in ("a_flair.nii", "b_flair.nii", "t1.nii", "._t1.nii"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match=r"a_flair.nii, b_flair.nii.*--flair"):
        find_scans(tmp_path, {})
    assert find_scans(tmp_path, {"flair": tmp_path / "b_flair.nii"}).keys() == {"t1", "flair"}


def test_the_user_overrules_a_file_name(tmp_path):
    (tmp_path / "t1.nii").touch()
    assert find_scans(tmp_path, {"t1c": tmp_path / "t1.nii"}) == {"t1c": tmp_path / "t1.nii"}


def test_one_file_cannot_be_two_sequences(tmp_path):
    with pytest.raises(InputError, match="more than one sequence"):
        find_scans(None, {"t1": tmp_path / "a.nii", "t1c": tmp_path / "a.nii"})
