"""The stages that both the rules and the notebook entry call."""
