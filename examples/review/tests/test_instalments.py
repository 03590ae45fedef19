import unittest

from shop.instalments import split


class SplitTest(unittest.TestCase):
    def test_three_parts(self):
        self.assertEqual(split(900, 3), [300, 300, 300])
