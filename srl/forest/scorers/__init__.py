"""From words to score arrays."""
