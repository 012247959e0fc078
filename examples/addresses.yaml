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
    operations:
      - trim
      # A spreadsheet takes a ZIP code for a number: it may gain ".0", and loses its leading zeros.
      # Other postcodes fit none of these patterns, and stay as they are.
      - {kind: regex_replace, pattern: '^([0-9]{3,5})\.0+$', to: "$1"}
      - {kind: regex_replace, pattern: '^[0-9]{3}(-[0-9]{4})?$', to: "00$0"}
      - {kind: regex_replace, pattern: '^[0-9]{4}(-[0-9]{4})?$', to: "0$0"}
    null: empty
