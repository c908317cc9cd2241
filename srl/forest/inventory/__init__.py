"""What a model knows of words: their features, senses, lemmas and vectors."""
