"""Work over many documents: readers, Beam jobs and their runners."""
