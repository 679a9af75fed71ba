"""From the tables of a scenario to checked settings, and the parts built from them."""
