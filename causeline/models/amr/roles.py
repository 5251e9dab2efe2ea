"""Semantic roles, their inverses, and the groups of the SemSIn paper's Table 1."""

import re

INVERSE = "⁻¹"

# Core roles keep their numbers, which tell the doer from the done-to (Zhang and Ji, 2021).
_PATTERNS = {
    **{f"ARG{number}": f"ARG{number}" for number in range(4)},
    "ARG4+": r"ARG\d+",
    "operator": r"op\d+",
    "means": "manner|instrument|topic|medium",
    "temporal": "time|year2?|month|day|weekday|dayperiod|duration|decade|century|era|season"
    "|quarter|timezone|calendar",
    "other": ".*",
}
GROUPS = (*_PATTERNS, *(group + INVERSE for group in _PATTERNS))


def inverse(role: str) -> str:
    return role.removesuffix(INVERSE) if role.endswith(INVERSE) else role + INVERSE


def group_of(role: str) -> str:
    name = role.removesuffix(INVERSE).removeprefix(":")
    group = next(group for group, pattern in _PATTERNS.items() if re.fullmatch(pattern, name))
    return group + INVERSE * role.endswith(INVERSE)
