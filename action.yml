name: Counterexample
description: Attacks the functions that a pull request changes, and holds it to the repository's rules.
branding:
  icon: crosshair
  color: red

inputs:
  token:
    description: "Needs `contents: read`, `checks: write` and `pull-requests: write`."
    default: ${{ github.token }}
  packages:
    description: A folder whose .venv and node_modules the code may use. Install them from the base branch.
    default: ""
  max-seconds:
    description: How long to search, for the review and for each rule.
    default: ""
  max-usd:
    description: A cap on what a model may cost.
    default: "1"
  nebius-api-key:
    description: With it, a model writes oracles for new functions, and fixes.
    default: ""
  python:
    description: Python 3.11 or newer, of the same version as the packages.
    default: python3

outputs:
  conclusion:
    description: success, neutral, failure, action_required or cancelled.
    value: ${{ steps.check.outputs.conclusion }}
  findings:
    description: How many functions have a counterexample.
    value: ${{ steps.check.outputs.findings }}

runs:
  using: composite
  steps:
    # Not in the workspace, where a checkout's own venv.py or pip.py would be imported.
    - name: Install Counterexample
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        "$PYTHON" -I -m venv counterexample
        counterexample/bin/python -I -m pip install --quiet --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"

    - name: Check the pull request
      id: check
      shell: bash
      env:
        COUNTEREXAMPLE_GITHUB_TOKEN: ${{ inputs.token }}
        COUNTEREXAMPLE_HOME: ${{ runner.temp }}/counterexample-home
        MODEL_KEY: ${{ inputs.nebius-api-key }}
        PACKAGES: ${{ inputs.packages }}
        MAX_SECONDS: ${{ inputs.max-seconds }}
        MAX_USD: ${{ inputs.max-usd }}
      run: |
        if [ -n "$MODEL_KEY" ]; then export NEBIUS_API_KEY="$MODEL_KEY"; fi
        exec "$RUNNER_TEMP/counterexample/bin/counterexample" github action \
          ${PACKAGES:+"--packages=$PACKAGES"} ${MAX_SECONDS:+"--max-seconds=$MAX_SECONDS"} ${MAX_USD:+"--max-usd=$MAX_USD"}
