"""Many builds: executors, schedules and their history."""
