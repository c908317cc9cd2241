"""Labelled sentences as people read them: in a terminal, a browser or a notebook."""
