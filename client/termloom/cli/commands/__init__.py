"""One module for each command or group, named after it, with a `command` that is found by itself."""
