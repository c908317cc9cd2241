"""Tables: `reading` takes a document from each row, and `writing` gives a row to each frame."""
