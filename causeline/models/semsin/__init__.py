"""SemSIn (Hu et al., 2023): which events of a sentence are causally linked."""
