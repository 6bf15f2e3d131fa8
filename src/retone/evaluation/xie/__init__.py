"""The experiments of Xie (2022): the data, the grid of cells, the metrics and the tables."""
