class WorkspaceError(Exception):
    """The state of the workspace does not allow the requested operation. The message gives the remedy."""


class InvalidManifestError(WorkspaceError):
    """`manifest.json` is missing or cannot be decoded."""
