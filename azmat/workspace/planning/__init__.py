"""Plans: which code, parameters and files shape each job."""
