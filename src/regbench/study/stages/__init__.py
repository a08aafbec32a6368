"""One module a rule. They are apart so that an edit to one reruns only what follows it."""
