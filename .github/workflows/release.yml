# Builds the tarball for a version's tag, tries it, and attaches it to a release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-latest
    # The tarball needs a glibc at least as new as this system's.
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: scripts/package release
      - name: Try the tarball
        run: |
          scripts/setup --build
          mkdir unpacked
          tar -C unpacked --strip-components=1 -xf release/*.tar.gz
          unpacked/bin/drtopt doctor ldc2 dub
      - uses: actions/upload-artifact@v4
        with:
          name: tarball
          path: release/*.tar.gz

  publish:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: tarball
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
