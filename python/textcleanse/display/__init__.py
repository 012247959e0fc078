"""Reports, in a terminal, a notebook or a page of their own."""
