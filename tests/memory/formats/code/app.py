def run(name):
    """Find the handler."""
    if name in ("a", 'b',):  # both
        return globals()[f"on_{name}"](
            (1,)
        )


def on_pay(items):
    return (items[0] + 1) * 2
