"""What recorded choices say about the people who made them, and whether they changed."""
