"""One module for each group of routes, with a `blueprint` that the app finds by itself."""
