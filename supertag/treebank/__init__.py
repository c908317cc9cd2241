"""Penn trees: reading them, their heads and complements, PropBank pointers, conversion to CCG.

`read_trees` and `parse_tree` give `Tree`s, and `analyse` marks each node's `Kind`. `to_ccg` makes
a `ccg.Derivation` of a tree. `read_pointers` and `PointedTree` turn PropBank I into word spans.
`read_ccgbank` reads CCGbank by section, and `align` matches its words with the treebank's.
"""

from supertag.treebank.ccgbank import align, keep_words, read_ccgbank, section_files
from supertag.treebank.convert import english_grammar, to_ccg
from supertag.treebank.heads import Roles, analyse, has_function_tags, role_of
from supertag.treebank.pointers import Instance, PointedTree, document_name, read_pointers
from supertag.treebank.tree import Kind, Tree, parse_tree, read_trees

__all__ = [
    "Instance",
    "Kind",
    "PointedTree",
    "Roles",
    "Tree",
    "align",
    "analyse",
    "document_name",
    "english_grammar",
    "has_function_tags",
    "keep_words",
    "parse_tree",
    "read_ccgbank",
    "read_pointers",
    "read_trees",
    "role_of",
    "section_files",
    "to_ccg",
]
