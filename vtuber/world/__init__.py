"""Events, tasks, their queues and the Sandbox. Imports nothing else of ours."""
