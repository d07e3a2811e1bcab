"""The gate for JavaScript and TypeScript tests and their configs."""
