"""Packed forests, the questions that they answer, and the file that keeps them."""
