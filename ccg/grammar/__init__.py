"""What may combine with what: rules, the grammar file, co-indexation, signs and normal form."""
