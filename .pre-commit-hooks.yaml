- id: unknot-clones
  name: unknot clones
  description: Fails if a changed file holds a duplicate that is worth extracting.
  entry: unknot clones --project --check
  language: system
  types: [python]
  require_serial: true
