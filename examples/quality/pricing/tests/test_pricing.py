from pricing import discount, shipping


def test_members_save_a_tenth_on_large_orders():
    assert discount(8000, is_member=True) == 800
    assert discount(8000, is_member=False) == 0


def test_a_light_parcel():
    assert shipping(300) == 450
