"""Decision makers and mobile users: artificial, recorded and live."""
