"""The version of each step. They are part of every stored key, so a result is never stale."""

# Raise when the same file would give other sentences or another cover.
READER_VERSION = 1
# Raise when the same weights would give other structures.
DECODER_VERSION = 1
# Raise when the same recipe and corpus would give other weights.
TRAINER_VERSION = 1
