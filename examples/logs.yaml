# yaml-language-server: $schema=../python/textcleanse/recipe.schema.json
description: Log records. A record that cannot be cleansed is marked, and goes on.
rules:
  - fields: [message]
    operations: [remove_invisible, collapse_spaces, trim]
  - clean:
      field: message
      chars: "[]<>"
      if: level == 'error' && http.status >= 500
  - clean:
      tag: phone
      field: user.phone
      target_field: user.phone_digits
      mode: numeric
      ignore_missing: true
      on_success:
        - remove: {field: user.phone}
      on_failure:
        - set: {field: needs_review, value: true}
