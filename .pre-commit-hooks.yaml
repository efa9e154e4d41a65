- id: counterexample-review
  name: counterexample review
  description: Attacks the functions that the commit changes, with their old versions as oracles.
  entry: counterexample review --staged
  args: [--no-model]
  language: python
  files: \.(py|[cm]?[jt]s)$
  pass_filenames: false
  require_serial: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
