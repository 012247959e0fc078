"""How a rule fetches a field's values and puts them back: from tables, and from records."""
