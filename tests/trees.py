"""Small model-labelled Penn trees with roles, and random trees, for the treebank tests."""

from srl.sentence import Argument, Frame, Sentence
from supertag.treebank import Tree, parse_tree

LABELS = "S S VP VP NP NP NP PP SBAR SBARQ SQ SINV ADJP ADVP WHNP PRN FRAG UCP QP NML CONJP X"
TAGS = "NN NNP DT JJ VBD VB VBN VBG MD TO IN CC CC , , . : RB WDT WRB POS $ CD PRP `` -RRB-"


def sentence(text, *frames):
    """A frame is (predicate, sense, (role, start, end), ...)."""
    leaves = parse_tree(text).leaves()
    return Sentence(
        tuple(leaf.word for leaf in leaves),
        pos=tuple(leaf.label for leaf in leaves),
        predicates=tuple(frame[0] for frame in frames),
        frames=tuple(Frame(p, s, tuple(Argument(*a) for a in rest)) for p, s, *rest in frames),
        tree=text,
    )


def corpus():
    """Each pair of nouns with each verb: active, passive, in a relative clause and controlled."""
    nouns, verbs = ["cat", "dog", "owl"], [("chase", "chased"), ("follow", "followed")]
    found = []
    for a, b, (verb, past) in ((a, b, v) for a in nouns for b in nouns for v in verbs if a != b):
        one, two, sense = f"(NP (DT the) (NN {a}))", f"(NP (DT the) (NN {b}))", f"{verb}.01"
        found += [
            sentence(
                f"(S {one} (VP (VBD {past}) {two} (NP (NN today))) (. .))",
                (2, sense, ("ARG0", 0, 2), ("ARG1", 3, 5), ("ARGM-TMP", 5, 6)),
            ),
            sentence(
                f"(S {one} (VP (VBD was) (VP (VBN {past}) (PP (IN by) {two}))) (. .))",
                (3, sense, ("ARG1", 0, 2), ("ARG0", 4, 7)),
            ),
            sentence(
                f"(S (NP {one} (SBAR (WHNP (WDT that)) (S (VP (VBD {past}) {two})))) "
                "(VP (VBD slept)) (. .))",
                (3, sense, ("ARG0", 0, 2), ("R-ARG0", 2, 3), ("ARG1", 4, 6)),
                (6, "sleep.01", ("ARG0", 0, 6)),
            ),
            sentence(
                f"(S {one} (VP (VBD tried) (S (VP (TO to) (VP (VB {verb}) {two})))) (. .))",
                (2, "try.01", ("ARG0", 0, 2), ("ARG1", 3, 7)),
                (4, sense, ("ARG0", 0, 2), ("ARG1", 5, 7)),
            ),
        ]
    return found


def random_tree(random):
    """A tree with Penn labels and no grammar at all, with roles as arbitrary."""

    def grow(depth, empties):
        if depth == 0 or random.random() < 0.4:
            if empties and random.random() < 0.15:
                return Tree("NP", [Tree("-NONE-", word=random.choice(["*", "*T*-1"]))])
            return Tree(random.choice(TAGS.split()), word=random.choice(["by", "that", "has", "w"]))
        label = random.choice(LABELS.split())
        if empties and random.random() < 0.3:
            label += random.choice(["-SBJ", "-PRD", "-TPC", "-TMP", "-1"])
        return Tree(label, [grow(depth - 1, empties) for _ in range(random.randint(1, 5))])

    parts = [grow(3, random.random() < 0.5).brackets() for _ in range(2)]
    tree = parse_tree(f"({random.choice(LABELS.split())} {parts[0]} (NN w) {parts[1]})")
    roles = {}
    for word in range(tree.end):
        start = random.randrange(tree.end)
        roles[word] = [(random.choice(["ARG0", "ARG1", "ARGM-TMP"]), start, start + 2)]
    return tree, roles
