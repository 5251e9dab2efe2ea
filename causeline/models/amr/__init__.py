"""AMR graphs: their roles, their alignment with the text, and the paths between events."""
