version: v1
lint:
  use:
    - DEFAULT
