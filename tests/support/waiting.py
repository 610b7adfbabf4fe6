import time


def until(condition, what="the condition", seconds=90):
    """Waits for a true value, and returns it. It asks ever less often, to spare the CPU."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, f"gave up waiting for {what}"
        time.sleep(min(0.02 + waited / 10, 0.25))
    return value
