"""Writers that make a new file out of columns, for when the output's format is not the input's."""
