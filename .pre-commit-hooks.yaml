- id: typewright-gate
  name: typewright gate
  description: Type-check the project, and fail only on errors that its baseline does not know.
  entry: typewright gate
  language: python
  # An edit can break its callers in other files, so the whole project is checked, after a deletion too.
  pass_filenames: false
  always_run: true

- id: typewright-examples
  name: typewright examples
  description: Type-check the code examples in the changed files. Errors in the gate's baseline pass.
  entry: typewright examples --use-baseline
  language: python
  files: \.(pyi?|md|markdown|mdx|rst|ipynb)$
  require_serial: true

- id: typewright-annotate
  name: typewright annotate
  description: Write the annotations that the changed files lack.
  entry: typewright annotate
  language: python
  files: \.py$
  require_serial: true

- id: typewright-annotate-changed
  name: typewright annotate --since
  description: Write the annotations that the new and changed functions lack, and touch no other.
  entry: typewright annotate --since HEAD
  language: python
  files: \.py$
  require_serial: true

- id: typewright-stubs
  name: typewright stubs check
  description: Compare stubs with the modules that `args` names.
  entry: typewright stubs check
  language: python
  pass_filenames: false
  always_run: true
