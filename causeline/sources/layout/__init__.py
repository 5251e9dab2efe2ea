"""HTML, fixed-width text and PDF to one shape: a document's paragraphs, in reading order."""
