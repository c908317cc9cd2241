"""The little neural toolkit that the `forest` method needs, on numpy and numba."""
