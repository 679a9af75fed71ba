"""The schema of scenarios, and the built-in scenarios and studies."""
