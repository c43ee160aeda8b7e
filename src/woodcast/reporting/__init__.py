"""Output specifications, findings and the HTML report."""
