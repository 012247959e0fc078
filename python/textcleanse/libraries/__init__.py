"""One file for each library whose columns and tables can be cleansed. `registry` says which takes an object."""
