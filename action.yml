name: cargo alloctune
description: Shows on a pull request's own lines where it allocates more than its base, and fails over a budget.
branding:
  icon: trending-down
  color: orange

inputs:
  command:
    description: profile, check or fix.
    default: profile
  arguments:
    description: More arguments, split at white space, such as `--workload bench:parse`.
    default: ""
  max-growth:
    description: For profile, fail if allocations, bytes or peak grew by more than this percentage.
    default: ""
  baseline:
    description: A saved baseline to compare with, in place of a run on the base commit.
    default: ""
  base:
    description: The commit to compare with. By default it is the pull request's base.
    default: ${{ github.event.pull_request.base.sha }}
  working-directory:
    description: The folder of the Cargo workspace.
    default: .

runs:
  using: composite
  steps:
    # In the action's own folder, the project's rust-toolchain.toml does not choose the compiler.
    - name: Install cargo-alloctune
      shell: bash
      working-directory: ${{ github.action_path }}
      run: command -v cargo-alloctune || cargo install --locked --path cargo-alloctune
    - name: Run cargo alloctune
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        COMMAND: ${{ inputs.command }}
        ARGUMENTS: ${{ inputs.arguments }}
        MAX_GROWTH: ${{ inputs.max-growth }}
        BASELINE: ${{ inputs.baseline }}
        BASE: ${{ inputs.base }}
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"
