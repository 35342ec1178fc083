# Copy this to .github/workflows/handoff.yml, and put the action's repository and a commit of it in `uses`.
name: Handoff review

# This event runs the base branch's workflow with a token that can comment, for a fork's pull request too.
# That is safe as long as no step checks out or runs the pull request's code: add none to this workflow.
on:
  pull_request_target:
    types: [opened, reopened, synchronize]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: handoff-${{ github.event.pull_request.number }}

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: OWNER/git-handoff@COMMIT
        with:
          require-current: true
