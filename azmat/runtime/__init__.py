"""Find a model and its resources, open it, and run it in one process or several."""
