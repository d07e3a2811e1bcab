- id: waitfloor
  name: waitfloor
  description: Flag waits whose ceiling is too low for what they wait for.
  entry: flake8 --select=LAG
  language: python
  types: [python]
  require_serial: true  # flake8 spreads the files over the cores itself

- id: waitfloor-fix
  name: waitfloor fix
  description: Raise ceilings that are too low, and their deadlines.
  entry: waitfloor fix
  language: python
  types: [python]
  require_serial: true  # two test files may share a constant

- id: waitfloor-gate
  name: waitfloor gate
  description: Stop a commit that can hide a timing problem instead of fixing it.
  entry: waitfloor gate --staged
  language: python
  pass_filenames: false
  always_run: true  # a commit that only deletes a test has no files to match
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
