"""Cut two sentences into chunks, align them, and say what each covers of the other."""
