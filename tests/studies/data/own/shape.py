from pathlib import Path

CURVATURE = float(Path(__file__).with_name("curvature.txt").read_text())
