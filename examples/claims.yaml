# yaml-language-server: $schema=../python/textcleanse/recipe.schema.json
description: An insurance claims sheet. Results go to new columns, so that they can be checked.
rules:
  - tag: references
    fields: [claim]
    # The format is detected from the first 10,000 rows.
    actions: {extract_id: true, trim: true, case: upper}
    new_columns: true
  - tag: names
    fields: [insured]
    actions: {special_characters: true, punctuation: true, initials: true, collapse: true, trim: true, case: title}
    new_columns: true
