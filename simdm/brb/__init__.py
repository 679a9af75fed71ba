"""Belief rule bases: readable IF-THEN rules, combined by evidential reasoning, and trained."""

from simdm.brb.model import BRBModel
from simdm.brb.result import InferenceResult
from simdm.brb.rule_base import RuleBase

__all__ = ["BRBModel", "InferenceResult", "RuleBase"]
