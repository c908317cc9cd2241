"""The figures of Boxwell et al. (2011), for section 00, with the predicate counted."""

# (condition, model): precision, recall and F1. Tables 2, 6 and 9, and section 7's last paragraph.
ROLES = {
    ("gold parses", "GOLD"): (88.4, 85.7, 87.0),
    ("gold parses", "CHART"): (83.5, 70.8, 76.6),
    ("gold supertags", "GOLD"): (84.8, 80.4, 82.5),
    ("gold supertags", "CHART"): (83.0, 69.4, 75.6),
    ("gold supertags", "C-DEP"): (72.5, 78.1, 75.1),
    ("gold supertags", "C-DEP+"): (77.9, 77.8, 77.9),
    ("induced, no cutoff", "CHART"): (64.1, 60.0, 61.9),
    ("induced, no cutoff", "C-DEP"): (65.5, 60.5, 62.9),
    ("induced, no cutoff", "C-DEP+"): (68.8, 60.2, 64.2),
    ("induced, 10% cutoff", "CHART"): (67.5, 66.3, 66.9),
    ("induced, 10% cutoff", "C-DEP"): (69.3, 69.5, 69.4),
    ("induced, 10% cutoff", "C-DEP+"): (74.0, 69.2, 71.5),
    ("no syntax", "baseline"): (73, 31, 44),
}

# Table 8: the commonest categories of "the" in CCGbank's training sections, and how many it has.
THE = {"NP/N": 47_255, "N/N": 99, "((S\\NP)\\(S\\NP))/NP": 78}
THE_CATEGORIES = 46

# Section 7: EM_GI+IP on ambiguous tokens, with no cutoff.
AMBIGUOUS_ACCURACY = 64.3
