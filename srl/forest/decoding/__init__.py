"""From score arrays to frames. Nothing here knows a network."""
