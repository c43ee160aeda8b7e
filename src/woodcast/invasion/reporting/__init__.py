"""The text of the report section, and the offline screening page."""
