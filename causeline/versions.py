"""The version of each step. They are part of every stored key, so a result is never stale."""

# Raise when the same file would give other sentences or another cover.
READER_VERSION = 1
# Raise when the same weights would give other structures.
DECODER_VERSION = 1
# Raise when the same recipe and corpus would give other weights.
TRAINER_VERSION = 1
# Raise when the same files of an event corpus would give other sentences, events or pairs.
CORPUS_VERSION = 1
# Raise when the same parse would give another graph, alignment or path.
GRAPH_VERSION = 1
# Raise when the same corpus and seed would give other folds.
SPLIT_VERSION = 1
# Raise when the same recipe and fold would give other scores.
SEMSIN_VERSION = 1
