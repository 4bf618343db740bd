name: tfgate
description: Says what is wrong with a Terraform change before it costs anything
branding:
  icon: shield
  color: purple

inputs:
  args:
    description: Arguments for `tfgate check`, parted by white space. Quotes group words, and nothing is expanded.
    default: ""
  fetch:
    description: >-
      Runs `tfgate fetch` first, which needs Terraform or OpenTofu on PATH. Give `true`, or the arguments for it.
    default: "false"
  working-directory:
    description: The folder to run in.
    default: "."
  package:
    description: The path or URL of a tarball from `make dist`. Without one, the action builds its own source.
    default: ""

outputs:
  status:
    description: 0 if nothing blocks, 1 if something blocks, 2 if tfgate could not check.
    value: ${{ steps.check.outputs.status }}
  sarif:
    description: The path of a SARIF report for code scanning. Empty if tfgate could not check.
    value: ${{ steps.check.outputs.sarif }}
  markdown:
    description: The path of a Markdown report for a comment. Empty if tfgate could not check.
    value: ${{ steps.check.outputs.markdown }}

runs:
  using: composite
  steps:
    - id: check
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/github-action"'
      env:
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_PACKAGE: ${{ inputs.package }}
