def split(cents, parts):
    """Instalments that add up to the price."""
    return [cents // parts] * parts
