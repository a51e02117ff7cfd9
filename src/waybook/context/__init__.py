"""Context for a task: ranking code by the task's words and by past tasks, and packing it into a budget."""
