"""The outside world as records: filings, sentence lists and labelled corpora."""
