"""Converts a PDF file to paragraphs in reading order. PDFium supplies the words and their positions."""

from beam_jobs.readers.documents.pdf.convert import convert_pdf

__all__ = ["convert_pdf"]
