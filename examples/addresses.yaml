# yaml-language-server: $schema=../python/textcleanse/recipe.schema.json
description: Postal addresses, with the street's suffix abbreviated.
dictionaries:
  suffixes: {path: suffixes.csv, valid: standard}
rules:
  - fields: [street]
    operations:
      - {kind: replace_punctuation, keep: "-/#"}
      - collapse_spaces
      - trim
      - upper
      # Only at the end, so that "COURT STREET" keeps its name.
      - {kind: replace_values, dictionary: suffixes, scope: end}
  - fields: [zip]
    operations: [{kind: keep_digits, keep: "-"}, {kind: pad_start, count: 5}]
    null: empty
