"""Accuracy: one module or folder for each `make` target."""
