"""What a rule at a choice lets a case do."""

from .choices import Choice
from .tables import Rule


def permitted(choice: Choice, rule: Rule | None) -> list[str]:
    """The branches that do not break the rule."""
    if rule and rule.then["automated"]:
        return [str(rule.then["next"])]
    return [branch for branch in choice.branches if not rule or branch not in rule.barred]
