description: stored
dictionaries:
  streets: {path: streets.csv, valid: short}
rules:
  - fields: [ref]
    actions: {extract_id: true, case: upper}
    id_types: {ref: AA000}
    new_columns: true
  - fields: [street, country]
    operations:
      - {kind: replace_values, dictionary: streets, scope: end}
      - {kind: replace_values, values: {NO: on, null: 010}, case_sensitive: true}
      - {kind: keep_start, count: 10}
    null: empty
  - clean:
      field: user.phone
      target_field: digits
      mode: numeric
      tag: phone
      if: country != ''
      on_success: [{remove: {field: user.phone}}, {set: {field: score, value: 1.5}}]
      on_failure: [{set: {field: note, value: "true"}}]
