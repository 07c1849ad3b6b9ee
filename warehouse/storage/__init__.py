"""The files of a workspace: immutable parts, and the manifest that references them."""
