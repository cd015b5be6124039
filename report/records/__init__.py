"""The plain records that pass from the pipeline to the writers: results, the document, and their numbers."""
