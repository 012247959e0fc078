description: Monthly payments, whose columns are named differently each month
rules:
  - rename: {supplier: [Supplier Name, Payee]}
  - column_names: [snake_case]
  - fields: [supplier]
    operations: [fix_encoding, collapse_spaces, trim, remove_legal_form, {kind: title, names: true}]
  - fields: [post_code]
    operations: [trim, upper, {kind: require, pattern: '[A-Z]{1,2}[0-9][0-9A-Z]? [0-9][A-Z]{2}'}]
