"""Plain text: chunks, keyword terms, languages and dates."""
