"""rolecall inside other libraries' programs."""
