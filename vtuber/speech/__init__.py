"""Model text to speakable clauses; audio to mouth movement."""
