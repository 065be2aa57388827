"""What is known of English words and clauses, apart from any model."""
