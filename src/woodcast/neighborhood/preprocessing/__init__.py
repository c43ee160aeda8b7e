"""From users' tables to validated censuses, test sets and neighborhoods."""
