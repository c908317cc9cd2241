"""What a role's name says, however a corpus spells it."""

import re

_NUMBERED = re.compile(r"(?:[CR]-)*A(?:RG)?([0-9A])(?![0-9A-Z])", re.IGNORECASE)


def role_number(role: str) -> str | None:
    """The "1" of ARG1, A1, arg1-pat, ARG1-DSP or R-ARG1, and the "A" of ARGA; else None."""
    match = _NUMBERED.match(role)
    return match[1].upper() if match else None


def role_piece(role: str) -> str | None:
    """Which piece a role is: "C" continues its base, "R" refers to it, and None is a base."""
    return role[0].upper() if role[:2].upper() in ("C-", "R-") else None


def base_role(role: str) -> str:
    """The role that a piece belongs to: ARG1 for C-ARG1, and R-ARG1 for C-R-ARG1."""
    return role[2:] if role_piece(role) else role
