"""EDGAR: the client, and what its indexes list."""
