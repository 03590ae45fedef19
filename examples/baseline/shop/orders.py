import json
import os


def total(lines):
    count = len(lines)
    return sum(line["price"] for line in lines)


def parse(text):
    try:
        return json.loads(text)
    except:
        return None
