# A change to one file can break any environment, so both hooks check the whole repository, once.
- id: tfgate
  name: tfgate
  description: Checks Terraform modules and variables files. The first run builds tfgate, which takes minutes.
  language: node
  entry: tfgate check
  files: &terraform \.((tf|tofu|tfvars)(\.json)?|hcl|tftpl)$
  pass_filenames: false

- id: tfgate-system
  name: tfgate
  description: The same, with the tfgate that is on PATH.
  language: system
  entry: tfgate check
  files: *terraform
  pass_filenames: false
