"""CDNet (Chen, Cao and Luo, 2020): nested causality as a graph over a sentence's segments."""
