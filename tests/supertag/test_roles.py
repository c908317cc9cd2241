import pytest

from supertag.roles import base_role, role_number, role_piece

NUMBERS = {
    "0": "ARG0 A0 Arg0 arg0-agt R-ARG0 R-A0 c-arg0",
    "1": "ARG1-DSP C-ARG1-DSP C-R-ARG1",
    "A": "ARGA AA arga",
    None: "ARGM-TMP AM-ADV R-ARGM-LOC argM-tmp argL V C-V ARG ARG10 Agent Area",
}


@pytest.mark.parametrize("number", NUMBERS)
def test_role_numbers(number):
    assert {role_number(role) for role in NUMBERS[number].split()} == {number}


def test_pieces_and_their_bases():
    roles = ["ARG1", "C-ARG1", "r-a0", "C-R-ARG1", "Cause"]
    assert [role_piece(role) for role in roles] == [None, "C", "R", "C", None]
    assert [base_role(role) for role in roles] == ["ARG1", "ARG1", "a0", "R-ARG1", "Cause"]
