"""The text of a study's report section."""
