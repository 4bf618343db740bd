# A change to one file can break any environment, so both hooks check the whole repository, once.
# They always run, since pre-commit does not match `files` against what a commit deletes.
- id: tfgate
  name: tfgate
  description: Checks Terraform modules and variables files. The first run builds tfgate, which takes minutes.
  language: node
  entry: tfgate check
  files: &terraform \.((tf|tofu|tfvars)(\.json)?|hcl|tftpl)$
  always_run: true
  stages: &stages [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false

- id: tfgate-system
  name: tfgate
  description: The same, with the tfgate that is on PATH.
  language: system
  entry: tfgate check
  files: *terraform
  always_run: true
  stages: *stages
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false
