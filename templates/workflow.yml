name: reglue
on: [push, pull_request]
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      # The Git address that you install reglue from: write it here, or set the repository variable.
      REGLUE_REPOSITORY: ${{ vars.REGLUE_REPOSITORY }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo install --locked --no-default-features --git "${REGLUE_REPOSITORY:?}" reglue
      - run: reglue lint .
      - run: reglue verify model.slco --property properties.mcf
      - run: reglue test --github
