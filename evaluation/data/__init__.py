"""Fetching the corpora, and finding them again."""
