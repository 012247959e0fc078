rules:
  - rename: {supplier: [Supplier Name, Supplier(T)]}
  - column_names: [snake_case]
  - fields: "**"
    operations: [fix_encoding, strip_html, {kind: redact, kinds: [email], to: "[{kind}]"}]
  - fields: [supplier]
    target_field: key
    operations: [remove_legal_form, {kind: title, names: true}, keep_bytes:5]
  - fields: [street_type]
    operations: ["lookup:streets.csv", {kind: require, values: [St], invalid: null}]
  - set: {field: source, value: ledger}
  - remove: {field: pin}
