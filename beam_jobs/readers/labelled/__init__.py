"""Read labelled documents: character spans with their types and link targets."""

from beam_jobs.readers.labelled.files import LabelledInputs, find_labelled_inputs, read_labelled_documents

__all__ = ["LabelledInputs", "find_labelled_inputs", "read_labelled_documents"]
