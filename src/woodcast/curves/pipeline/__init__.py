"""The stages that both the workflow and the notebook entry call."""
