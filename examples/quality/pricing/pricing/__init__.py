"""Prices, in cents."""


def discount(total: int, is_member: bool) -> int:
    if total < 0:
        raise ValueError("A total cannot be negative.")
    if is_member and total >= 5000:
        return total // 10
    return 0


def shipping(grams: int) -> int:
    if grams > 2000:
        return 900
    return 450
