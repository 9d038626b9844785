"""The compiled part of the package. Its interface may change in any version."""
