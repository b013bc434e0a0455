from importlib.util import find_spec

# Stanza brings torch, so .ci/run tests it in an environment of its own, by naming the file.
collect_ignore = [] if find_spec("stanza") else ["test_stanza.py"]
