name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
          cache: pip
      - name: Build the PDFs, without which the site is still published
        continue-on-error: true
        run: |
          sudo apt-get update
          xargs sudo apt-get install --yes --no-install-recommends < booktools/tex-packages.txt
          make pdf
      - run: make book
      - name: Run the notebooks on the real Pyodide
        id: online
        continue-on-error: true
        timeout-minutes: 60
        run: make test-online
      - name: Leave out "Run in the browser", since that test did not pass
        if: steps.online.outcome != 'success'
        run: |
          echo '::warning::make test-online failed, so the site has no "Run in the browser".'
          make book LITE=no
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
