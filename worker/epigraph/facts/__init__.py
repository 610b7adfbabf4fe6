"""What held when: assertions, and the facts that the timeline makes of them."""
