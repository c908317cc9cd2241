"""The learned grammar. docs/parser.md describes it.

Words, tags and frames (`evidence`) go to a `supertagger`, whose `lattice` is parsed into `forests`
that `agreement` weighs; `parser` runs these, and `learning` trains them. `heads` and `projection`
give a span its head and a head its span. `grammar` is what a model holds.
"""
