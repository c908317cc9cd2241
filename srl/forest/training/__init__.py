"""From sentences with frames to weights."""
