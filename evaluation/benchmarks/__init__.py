"""Time and memory: one module a benchmark."""
