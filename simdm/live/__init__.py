"""Sessions with a real person, apart from how they are shown: in a browser or in a terminal."""

from simdm.live.sitting import DECISION_MAKER, MOBILE_USERS, Sitting, View, role_in

__all__ = ["DECISION_MAKER", "MOBILE_USERS", "Sitting", "View", "role_in"]
