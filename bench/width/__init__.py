"""Times every feature through HTTP, the client and the command line."""
