"""The stages that both the workflow's scripts and the notebook functions call."""
